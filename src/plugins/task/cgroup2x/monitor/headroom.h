/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether slurmstepd can allocate without reaching a limit that it shares with
 * the job. Asking allocates nothing, in the kernel either.
 */
#ifndef CGROUP2X_TASK_MONITOR_HEADROOM_H
#define CGROUP2X_TASK_MONITOR_HEADROOM_H

#include <pthread.h>

#include "common/cgroup/stepcg.h"
#include "common/util/allocation_gate.h"

/* The job's limit, and on v1 the step's. */
#define HEADROOM_LIMITS 2

struct headroom {
	struct limit_files {
		int usage_fd;
		int limit_fd;
		int stat_fd;
	} limits[HEADROOM_LIMITS];
	const char *const *cache_keys;
	struct allocation_gate gate;
	_Atomic int64_t gate_left_ms;
	pid_t process; /* whose threads wait at the gate */
	pthread_mutex_t stat_lock;
	/* Not on the stack, where its first use would take new pages. */
	char stat[4096];
};

/* A limit that cannot be read counts as leaving headroom. */
void headroom_open(struct headroom *headroom, const struct stepcg *cg);
void headroom_close(struct headroom *headroom);

bool headroom_is_left(const struct headroom *headroom);

/* Whether there is headroom once the kernel has dropped the page cache. */
bool headroom_without_cache(struct headroom *headroom);

/*
 * A retry can use up the margin while we are still reading /proc, or writing
 * the line for the last kill. On some kernels, whoever allocates while a victim
 * is exiting has a second process killed: see doc/support.md. So if the margin
 * is there now, all threads of this plugin check it again before each file that
 * they use. They wait while only a kill can bring it back, for HEADROOM_GATE_MS
 * in all until the next call.
 */
void headroom_keep(struct headroom *headroom);

#endif
