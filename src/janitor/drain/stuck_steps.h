/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the steps, taken together, mean for the node's state. */
#ifndef CGROUP2X_JANITOR_DRAIN_STUCK_STEPS_H
#define CGROUP2X_JANITOR_DRAIN_STUCK_STEPS_H

#include "janitor/drain/schedule.h"
#include "janitor/steps/tracked_step.h"

struct stuck_steps {
	bool stuck; /* something resists SIGKILL, or may */
	bool must_drain;
	/* When the latest UnkillableStepProgram of a live slurmstepd began. */
	int64_t program_ms;
	int64_t due_ms; /* when these needs change by themselves */
	/* The step that a drain is to be blamed on, if there is one. */
	const char *reason;
	const struct event_source *source;
	const char *cause;
	int64_t overdue_ms; /* when its UnkillableStepTimeout ran out */
	bool reason_is_stuck;
	bool reason_is_overdue;
};

/* Also tells reads of each time at which Slurm may drain the node. */
struct stuck_steps stuck_steps_gather(const struct tracked_steps *steps,
				      struct read_schedule *schedule);

/* Whether the node has been read since Slurm could last drain it for a step. */
bool stuck_step_is_settled(const struct tracked_step *step,
			   const struct read_schedule *schedule);

#endif
