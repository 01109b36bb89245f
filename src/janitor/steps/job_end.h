/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Deciding whether the run of a job that a step belongs to is over. Nothing
 * here reads a file or a clock.
 *
 * slurmd marks a job as revoked when it is over: see cred_state.h. But a
 * requeued job keeps its id, so a revocation may be that of an earlier run.
 * Times of day cannot settle that, because clocks can be set. This goes by the
 * order in which the janitor sees things:
 *
 * - A revocation that appears after the step was found ends the step's run. But
 *   it only raises doubt if the list has SLUIDs and the step's own is not
 *   known.
 * - A revocation that is already there when the step is found leaves doubt. The
 *   janitor then asks the controller: see job_query.h.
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

/*
 * Start with job_id, sluid and run set, each to 0 if it is unknown, and with
 * the rest at 0.
 */
struct job_end {
	uint32_t job_id;
	uint64_t sluid; /* Slurm's unique id of this run of the job */
	uint32_t run; /* 1 for the first run, and one more after each requeue */
	enum job_status status; /* JOB_OVER is final */
	/*
	 * True if the latest list had an entry for the job. This is not updated
	 * once the status is JOB_OVER.
	 */
	bool is_listed;
	/*
	 * A fingerprint of the last revocation that was seen, or 0. A different
	 * fingerprint shows a new revocation.
	 */
	uint64_t revocation;
};

/*
 * Update the status from slurmd's list. The list must have been slurmd's latest
 * at some moment after the step was found. An older list could lack an earlier
 * run's revocation, which would then pass for a new one and end the step.
 */
void job_end_take_list(struct job_end *end, const struct job_list *list);

/*
 * Update the status from the controller's answer. The question must have been
 * asked after the step was found, or the answer could be about an earlier run.
 */
void job_end_take_answer(struct job_end *end, const struct job_view *job);

#endif
