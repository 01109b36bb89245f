/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether the run of a job that a step belongs to is over. A requeued job keeps
 * its id, and clocks can be set, so this goes by the order of what is seen: a
 * revocation ends the steps that were known before it appeared.
 */
#ifndef CGROUP2X_JANITOR_STEPS_JOB_END_H
#define CGROUP2X_JANITOR_STEPS_JOB_END_H

#include "janitor/slurm/controller.h"
#include "janitor/steps/cred_state.h"

enum job_status {
	JOB_UNSEEN, /* no list has been read since the step was found */
	JOB_RUNS, /* as far as slurmd's list tells */
	JOB_IN_DOUBT, /* a revocation may be another run's */
	JOB_OVER,
};

/* Start with the ids. Either may be 0, for unknown. */
struct job_end {
	uint32_t job_id;
	uint64_t sluid;
	uint32_t run; /* 1 for a job that was never requeued; 0 if unknown */
	enum job_status status;
	bool is_listed;
	uint64_t revocation; /* tells the last one seen from the next; or 0 */
};

/* The list must be known to have been current after the step was found. */
void job_end_take_list(struct job_end *end, const struct job_list *list);

/* The question must have been asked after the step was found. */
void job_end_take_answer(struct job_end *end, const struct job_view *job);

#endif
