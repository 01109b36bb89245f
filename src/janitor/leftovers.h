/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looking for what a job has left outside its cgroups, some time after its end.
 */
#ifndef CGROUP2X_JANITOR_LEFTOVERS_H
#define CGROUP2X_JANITOR_LEFTOVERS_H

#include "janitor/forked_call.h"
#include "janitor/steps/tracked_step.h"

/* Start from {0}. */
struct leftovers {
	LIST_HEAD(departing_jobs, departing_job) jobs;
	struct departing_job *searched; /* the one that the call is for */
	struct forked_call call;
	bool has_read_ledger;
};

/* For each step that the janitor has done with, or leaves as slurmd exits. */
void leftovers_note_step(struct leftovers *leftovers,
			 const struct tracked_step *step);

/* Do what is due. jobs may be NULL. Returns when more is, or NEVER_MS. */
int64_t leftovers_attend(struct leftovers *leftovers,
			 const struct tracked_steps *steps,
			 const struct job_list *jobs,
			 const struct context *context);

/* Leaves the jobs that it has yet to search for to the next slurmd. */
void leftovers_clear(struct leftovers *leftovers,
		     const struct context *context);

#endif
