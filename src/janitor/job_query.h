/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Asking the controller whether a job is over. That is done only for a step
 * that has no slurmstepd, and whose job slurmd does not list; one answer is
 * enough, since slurmd will hear of the end of a job that still runs.
 */
#ifndef CGROUP2X_JANITOR_JOB_QUERY_H
#define CGROUP2X_JANITOR_JOB_QUERY_H

#include "janitor/forked_call.h"
#include "janitor/tracked_step.h"

/* Ask or collect what is due. Returns when more is, or NEVER_MS. */
int64_t job_query_attend(struct forked_call *call, struct tracked_steps *steps,
			 const struct context *context);

#endif
