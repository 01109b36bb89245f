/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's notices that a step is short of memory. */
#ifndef CGROUP2X_TASK_MONITOR_MEMORY_EVENTS_H
#define CGROUP2X_TASK_MONITOR_MEMORY_EVENTS_H

#include "common/cgroup/stepcg.h"
#include "plugins/task/cgroup2x/oom/blame.h"

#define MEMORY_EVENTS_FDS 5

/*
 * Descriptors to poll, with running totals that memory_events_read() keeps. The
 * first oom_fds fire only when memory runs out. The others also fire for
 * reclaim, which a job that streams files causes without end.
 */
struct memory_events {
	int fds[MEMORY_EVENTS_FDS];
	short poll_events;
	size_t oom_fds;
	uint64_t kills; /* in the step, by any OOM killer */
	uint64_t shortages[LEVEL_COUNT];
	uint64_t reclaims; /* at the step's limit or the job's */
	uint64_t notices[LEVEL_COUNT]; /* as the kernel gave them */
};

/* Opens the descriptors and takes the first reading. */
int memory_events_open(const struct stepcg *cg, struct memory_events *events);

/*
 * Updates the totals, and arms the descriptors again. Once the step's cgroup
 * has been removed, the result is one that tree_vanished() accepts.
 */
int memory_events_read(const struct stepcg *cg, struct memory_events *events);

void memory_events_close(struct memory_events *events);

#endif
