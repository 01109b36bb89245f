/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether slurmstepd can allocate without reaching a limit that it shares with
 * the job. Asking allocates nothing, in the kernel either.
 */
#ifndef CGROUP2X_TASK_MONITOR_HEADROOM_H
#define CGROUP2X_TASK_MONITOR_HEADROOM_H

#include "common/cgroup/stepcg.h"

/* The job's limit, and on v1 the step's. */
#define HEADROOM_LIMITS 2

struct headroom {
	struct limit_files {
		int usage_fd;
		int limit_fd;
		int stat_fd;
	} limits[HEADROOM_LIMITS];
	const char *const *cache_keys;
	/* Not on the stack, where its first use would take new pages. */
	char stat[4096];
};

/* A limit that cannot be read counts as leaving headroom. */
void headroom_open(struct headroom *headroom, const struct stepcg *cg);
void headroom_close(struct headroom *headroom);

bool headroom_is_left(const struct headroom *headroom);

/* Whether there is headroom once the kernel has dropped the page cache. */
bool headroom_without_cache(struct headroom *headroom);

#endif
