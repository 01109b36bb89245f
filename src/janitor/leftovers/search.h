/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looking for what a job has left outside its cgroups, some time after its end.
 */
#ifndef CGROUP2X_JANITOR_LEFTOVERS_SEARCH_H
#define CGROUP2X_JANITOR_LEFTOVERS_SEARCH_H

#include "janitor/forked_call.h"
#include "janitor/steps/tracked_step.h"

/* Start from {0}. */
struct leftover_search {
	LIST_HEAD(searched_jobs, searched_job) jobs;
	void *ids; /* their index, for tsearch */
	struct searched_job *searched; /* the one that the call is for */
	struct forked_call call;
	bool has_read_ledger;
};

/* For each step, when the janitor finds it and when it has done with it. */
void leftovers_note_step(struct leftover_search *leftovers,
			 const struct tracked_step *step,
			 const struct context *context);

/* Do what is due. jobs may be NULL. Returns when more is, or NEVER_MS. */
int64_t leftovers_run_due(struct leftover_search *leftovers,
			  const struct tracked_steps *steps,
			  const struct job_list *jobs,
			  const struct context *context);

void leftovers_clear(struct leftover_search *leftovers,
		     const struct context *context);

#endif
