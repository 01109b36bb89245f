/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ledger's entries for jobs that the janitor has yet to search for. */
#ifndef CGROUP2X_LEFTOVERS_PENDING_H
#define CGROUP2X_LEFTOVERS_PENDING_H

#include "common/report/event.h"

struct pending_job {
	struct event_source source;
	int64_t first_wall_ms; /* when its earliest known step began */
	int64_t end_wall_ms; /* by when its latest had gone */
	uint64_t sluid;
	bool is_over; /* beyond doubt */
};

void pending_save(const char *spool_dir, const struct pending_job *job);
bool pending_exists(const char *spool_dir, uint32_t job_id);
void pending_remove(const char *spool_dir, uint32_t job_id);
void pending_trim(const char *spool_dir);

void pending_each(const char *spool_dir,
		  void (*visit)(const struct pending_job *job, void *data),
		  void *data);

#endif
