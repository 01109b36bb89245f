/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread of a process that the kernel holds, or that has been stopped. */
#ifndef CGROUP2X_PROC_BLOCKED_H
#define CGROUP2X_PROC_BLOCKED_H

#include "common/util/base.h"

/* Start from {0}. */
struct blocked_thread {
	pid_t tid; /* in state D or T, or 0 */
	uint64_t switches;
	int64_t since_ms; /* it has not run since */
};

/*
 * Keeps the thread of the last look if that has not run, or finds another.
 * After an error, it may have missed one.
 */
int blocked_thread_look(struct blocked_thread *blocked, pid_t pid,
			int64_t now_ms);

/* Whether the caller has one. Takes a moment if a thread is blocked now. */
bool blocked_thread_in_self(void);

#endif
