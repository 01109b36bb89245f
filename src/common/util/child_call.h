/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work in a forked copy of this process, which its parent's exit cannot upset.
 * Up to 26.05, slurmd frees its configuration before it stops its plugins.
 */
#ifndef CGROUP2X_UTIL_CHILD_CALL_H
#define CGROUP2X_UTIL_CHILD_CALL_H

#include "common/util/async_call.h"

/*
 * Run work on a copy of data, with every file of the parent's replaced by
 * /dev/null. The child dies with the parent, or after a time limit.
 */
int child_call_start(struct async_call **async, int (*work)(void *data),
		     const void *data, size_t size);

/*
 * Once the call is over: drop it, copy out data as the work left it, and
 * return the result of the work, or the reason why there is none.
 */
int child_call_finish(struct async_call *async, void *data);

/* The same on this thread, which waits. Nothing is copied out of data. */
int child_call_run(int (*work)(void *data), void *data);

/* For a work that must be finished even if the parent exits. name is for ps. */
void child_call_outlive_parent(const char *name);

#endif
