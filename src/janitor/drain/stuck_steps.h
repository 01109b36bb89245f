/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What all of the node's steps, taken together, mean for the node's state. */
#ifndef CGROUP2X_JANITOR_DRAIN_STUCK_STEPS_H
#define CGROUP2X_JANITOR_DRAIN_STUCK_STEPS_H

#include "janitor/drain/schedule.h"
#include "janitor/steps/tracked_step.h"

/* The pointers lead into a step, and are good until the steps' next turn. */
struct stuck_steps {
	bool stuck; /* true if something resists SIGKILL, or may do so */
	bool must_drain; /* true if a step is in STEP_MUST_DRAIN */
	/* When a living slurmstepd last started UnkillableStepProgram, or 0. */
	int64_t program_ms;
	int64_t due_ms; /* when to gather all this again, or NEVER_MS */

	/* The rest is about the step that a drain is to be blamed on. */
	const char *reason; /* NULL if there is no such step */
	const struct event_source *source; /* its job, step and user */
	const char *cause; /* the "cause" in its records, such as "gpu" */
	int64_t overdue_ms; /* when the step's UnkillableStepTimeout is over */
	bool blamed_has_survivors;
};

/*
 * Sum up the steps, and choose the one that a drain is to be blamed on. This
 * also tells the schedule when Slurm may drain the node for each step, and asks
 * it for a read after the exit of a stuck step's slurmstepd.
 */
struct stuck_steps stuck_steps_gather(const struct tracked_steps *steps,
				      struct read_schedule *schedule);

/*
 * Whether the janitor can forget the step. One that was stuck long enough to
 * get a reason for a drain is kept after it has gone, because Slurm's timer may
 * still drain the node for it, and its reason is needed then. If Slurm has
 * drained the node, the step is kept until Slurm's reason has been replaced,
 * because that write can be delayed or fail.
 */
bool stuck_step_is_settled(const struct tracked_step *step,
			   const struct read_schedule *schedule);

#endif
