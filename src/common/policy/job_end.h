/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a step's job is over, by slurmd's own list of the node's jobs. */
#ifndef CGROUP2X_POLICY_JOB_END_H
#define CGROUP2X_POLICY_JOB_END_H

#include "common/util/base.h"

/* One run of a job. Its times are since the epoch. */
struct job_entry {
	uint32_t job_id;
	char sluid[16]; /* "" before Slurm 26.05 */
	int64_t added_s; /* by the node's clock */
	int64_t revoked_s; /* by the controller's; 0 while the job runs */
};

/* The list as slurmd last saved it. */
struct job_list {
	int64_t saved_wall_ms;
	size_t count;
	struct job_entry entries[];
};

enum job_status {
	JOB_UNLISTED,
	JOB_RUNS,
	JOB_OVER,
	JOB_IN_DOUBT, /* listed, but perhaps for another of its runs */
};

/*
 * A job_id of 0 means the job whose cgroup has this name. created_wall_ms is
 * when the step began, or 0 if nothing is left to tell. list may be NULL.
 */
enum job_status job_status_of(const struct job_list *list, uint32_t job_id,
			      const char *name, int64_t created_wall_ms);

#endif
