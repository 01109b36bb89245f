/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding a blocked thread in a process, in order to tell whether a slurmstepd
 * is stuck. A thread is blocked if it is in uninterruptible sleep (state D) or
 * is stopped (state T or t). A thread named LINE_QUEUE_THREAD never counts.
 */
#ifndef CGROUP2X_PROC_BLOCKED_H
#define CGROUP2X_PROC_BLOCKED_H

#include "common/util/base.h"

/* Start from {0}. */
struct blocked_thread {
	pid_t tid; /* 0 if no thread is blocked */
	uint64_t switches; /* its context switches; they rise if it runs */
	int64_t since_ms; /* when it was found; it has not run since */
};

/*
 * Update blocked for the process pid. If the thread of the last look is still
 * blocked and has not run, nothing changes. Otherwise this looks for any thread
 * that is blocked now. After an error, it may have missed one.
 */
int blocked_thread_look(struct blocked_thread *blocked, pid_t pid,
			int64_t now_ms);

/*
 * Whether a thread of the calling process stays blocked for SELF_LOOK_MS. This
 * sleeps that long, but only if it finds a blocked thread. Only the first
 * blocked thread that it finds is watched.
 */
bool blocked_thread_in_self(void);

#endif
