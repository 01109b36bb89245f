/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel's notices that a step is short of memory, in one form for v1 and
 * v2. There are three kinds, each with a running total:
 *
 *   reclaim   The usage has reached a limit, and the kernel tries to free
 *             memory. A job that streams files causes that without end.
 *   shortage  Reclaim has failed at a limit. A kill usually follows.
 *   kill      An OOM killer has killed a process of the step.
 */
#ifndef CGROUP2X_TASK_MONITOR_MEMORY_EVENTS_H
#define CGROUP2X_TASK_MONITOR_MEMORY_EVENTS_H

#include "common/cgroup/stepcg.h"
#include "plugins/task/cgroup2x/oom/blame.h"

#define MEMORY_EVENTS_FDS 5

/* The descriptors to poll, and the totals that memory_events_read() keeps. */
struct memory_events {
	int fds[MEMORY_EVENTS_FDS]; /* those that are not in use are negative */
	short poll_events; /* what to poll them for */
	/*
	 * The first so many descriptors fire only for a shortage. The others
	 * also fire for reclaim. On v2 this is 0.
	 */
	size_t oom_fds;
	/*
	 * The kills in the step, by any OOM killer. With local_events in struct
	 * stepcg, this total falls when a cgroup with kills is removed.
	 */
	uint64_t kills;
	uint64_t shortages[LEVEL_COUNT]; /* by the level whose limit it was */
	uint64_t reclaims; /* at the step's limit or the job's */
	/* The kernel's raw counts, from which the shortages are worked out. */
	uint64_t notices[LEVEL_COUNT];
};

/*
 * Open the descriptors and take the first reading. Returns 0 or a negative
 * errno, and leaves nothing open if it fails.
 */
int memory_events_open(const struct stepcg *cg, struct memory_events *events);

/*
 * Update the totals, and arm the descriptors again. Returns 0 or a negative
 * errno. Once the step's cgroup has been removed, the error is one that
 * tree_vanished() accepts.
 */
int memory_events_read(const struct stepcg *cg, struct memory_events *events);

/* Close the descriptors, but keep the totals. This may be called again. */
void memory_events_close(struct memory_events *events);

#endif
