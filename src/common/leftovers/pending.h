/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ledger's entries for jobs whose leftovers the janitor has yet to search
 * for. With them, a search is not lost if the janitor restarts, or never saw
 * the job's steps. In the second case only our proctrack plugin makes the
 * entry.
 */
#ifndef CGROUP2X_LEFTOVERS_PENDING_H
#define CGROUP2X_LEFTOVERS_PENDING_H

#include "common/report/event.h"

struct pending_job {
	struct event_source source;
	/* The job's time on this node, in milliseconds since the epoch. */
	int64_t first_wall_ms; /* when its earliest known step began */
	int64_t end_wall_ms; /* a time by which its latest step had gone */
	/* Slurm's unique id for this run of the job, or 0 if it is unknown. */
	uint64_t sluid;
	bool is_over; /* the job is known to be over, not just between steps */
};

/* Write or replace the job's entry. A failure is ignored. */
void pending_save(const char *spool_dir, const struct pending_job *job);
bool pending_exists(const char *spool_dir, uint32_t job_id);
void pending_remove(const char *spool_dir, uint32_t job_id);

/* Remove the oldest entries, if there are too many. */
void pending_trim(const char *spool_dir);

/* Call visit for each entry, in no particular order. */
void pending_each(const char *spool_dir,
		  void (*visit)(const struct pending_job *job, void *data),
		  void *data);

#endif
