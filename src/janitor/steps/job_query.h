/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Asking the controller whether a run of a job is over, for the steps that
 * tracked_step_needs_query() names. One question serves all of a job's steps.
 * It is repeated, ever more seldom, for as long as any of them needs it.
 */
#ifndef CGROUP2X_JANITOR_STEPS_JOB_QUERY_H
#define CGROUP2X_JANITOR_STEPS_JOB_QUERY_H

#include "janitor/forked_call.h"
#include "janitor/steps/tracked_step.h"

/* Ask or collect what is due. Returns when more is, or NEVER_MS. */
int64_t job_query_run_due(struct forked_call *call, struct tracked_steps *steps,
			  const struct context *context);

#endif
