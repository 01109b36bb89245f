/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Asking the controller whether a run of a job is over, for the steps of which
 * tracked_step_needs_query() is true. One question serves all of a job's steps
 * that were found before it was asked, and only one is under way at a time. It
 * is repeated, at growing intervals, for as long as any of those steps needs
 * it.
 */
#ifndef CGROUP2X_JANITOR_STEPS_JOB_QUERY_H
#define CGROUP2X_JANITOR_STEPS_JOB_QUERY_H

#include "janitor/forked_call.h"
#include "janitor/steps/tracked_step.h"

/*
 * Ask the question that is due, or pass on the answer that has come. Returns
 * when to call this again, or NEVER_MS.
 */
int64_t job_query_run_due(struct forked_call *call, struct tracked_steps *steps,
			  const struct context *context);

#endif
