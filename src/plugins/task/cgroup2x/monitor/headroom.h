/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether slurmstepd can allocate memory without reaching a limit that it
 * shares with the job. There is "headroom" if the usage is at least
 * HEADROOM_BYTES below each such limit.
 *
 * The question must not cause the kill that it is meant to prevent. So the
 * files are opened beforehand, and asking allocates nothing, not even in the
 * kernel.
 */
#ifndef CGROUP2X_TASK_MONITOR_HEADROOM_H
#define CGROUP2X_TASK_MONITOR_HEADROOM_H

#include <pthread.h>

#include "common/cgroup/stepcg.h"
#include "common/util/allocation_gate.h"

/* slurmstepd is under the job's limit, and on v1 under the step's too. */
#define HEADROOM_LIMITS 2

struct headroom {
	struct limit_files {
		int usage_fd;
		int limit_fd;
		int stat_fd;
	} limits[HEADROOM_LIMITS];
	const char *const *cache_keys; /* memory.stat's keys for page cache */
	struct allocation_gate gate;
	_Atomic int64_t gate_left_ms; /* what is left of HEADROOM_GATE_MS */
	pid_t process; /* whose threads wait at the gate */
	pthread_mutex_t stat_lock;
	/*
	 * The buffer for memory.stat, under stat_lock. It is not on the stack,
	 * where its first use would take new pages.
	 */
	char stat[4096];
};

/*
 * Open and close the files. A limit whose files cannot be read counts as
 * leaving headroom.
 */
void headroom_open(struct headroom *headroom, const struct stepcg *cg);
void headroom_close(struct headroom *headroom);

/* Whether there is headroom at this moment. */
bool headroom_is_left(const struct headroom *headroom);

/* Whether there would be headroom if the kernel dropped the page cache. */
bool headroom_without_cache(struct headroom *headroom);

/*
 * Guard the work that follows against the loss of its headroom. A retry can
 * fill the job's memory while we are still reading /proc, or writing the line
 * for the last kill. On some kernels, an allocation while a victim is exiting
 * has a second process killed: see doc/internals/support.md.
 *
 * If there is headroom at this moment, this sets the allocation gate. Every
 * thread of the plugin then checks again before each file that it uses, and
 * waits if there is no headroom even without the page cache. Those waits add up
 * to HEADROOM_GATE_MS at most, until the next call that finds headroom.
 */
void headroom_keep(struct headroom *headroom);

#endif
