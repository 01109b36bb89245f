/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Searching for what a job has left outside its cgroups: shared memory, escaped
 * processes and dead FUSE mounts. A job's search is due LEFTOVER_WAIT_MS after
 * its last step has gone and it is over, in doubt (see job_end.h) or missing
 * from slurmd's list. A job that has another step here after that gets another
 * search. Neither the job's exit nor the next job waits for the search.
 *
 * Under EscapeAction=kill, the processes are killed only if the job is known to
 * be over, which as a rule means that slurmd has said so. If the job has merely
 * dropped out of slurmd's list, they are only reported.
 *
 * The jobs that await a search are kept in the ledger too (see ledger.h), so
 * that a janitor that restarts does not miss one.
 */
#ifndef CGROUP2X_JANITOR_LEFTOVERS_SEARCH_H
#define CGROUP2X_JANITOR_LEFTOVERS_SEARCH_H

#include "janitor/forked_call.h"
#include "janitor/steps/tracked_step.h"

/* Start from {0}. */
struct leftover_search {
	/* The jobs that await their search, newest first. */
	LIST_HEAD(searched_jobs, searched_job) jobs;
	void *ids; /* a tsearch tree of those jobs, by id */
	struct searched_job *searched; /* the job of the call, or NULL */
	struct forked_call call; /* the child that searches or kills */
	bool is_failing; /* true if the latest call has failed to start */
	/* True once the jobs of an earlier janitor have been taken over. */
	bool has_read_ledger;
};

/*
 * Learn of a job from one of its steps. Call this when the janitor finds the
 * step, and again when the step has lost its cgroup. A step of the stock
 * plugins is ignored.
 */
void leftovers_note_step(struct leftover_search *leftovers,
			 const struct tracked_step *step,
			 const struct context *context);

/*
 * Start the search that is due, or finish the one that has ended. jobs is
 * slurmd's list, or NULL if that cannot be read. Returns when to call this
 * again, or NEVER_MS.
 */
int64_t leftovers_run_due(struct leftover_search *leftovers,
			  const struct tracked_steps *steps,
			  const struct job_list *jobs,
			  const struct context *context);

/* Free everything. The ledger keeps the jobs for the next janitor. */
void leftovers_clear(struct leftover_search *leftovers,
		     const struct context *context);

#endif
