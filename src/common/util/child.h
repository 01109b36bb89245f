/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work in a forked copy of this process, for what may block for ever. The copy
 * has no file open but standard output. Nothing here reaps it: the janitor
 * ignores SIGCHLD.
 */
#ifndef CGROUP2X_UTIL_CHILD_H
#define CGROUP2X_UTIL_CHILD_H

#include <stdint.h>

#include "common/util/base.h"

struct child;

/*
 * work gets a copy of data, in memory that it shares with its parent. Without a
 * name, the child dies with its parent or at a time limit. With one, for ps, it
 * finishes its work whatever happens.
 */
int child_start(struct child **child, const char *name, int (*work)(void *data),
		const void *data, size_t size);

/* A socket that is readable once the work is over, and the work's own end. */
int child_fd(const struct child *child);
int child_own_fd(void);

bool child_wait(const struct child *child, int64_t span_ms);

/*
 * Copy out data as it is now, unless that is NULL, and return the result of the
 * work. If there is none yet, that is -ETIMEDOUT, and the work is left to go
 * on.
 */
int child_finish(struct child *child, void *data);

/* Kill it, unless its work is over. */
void child_stop(const struct child *child);

/* All of those in one, for work that is killed if it takes over span_ms. */
int child_run(int (*work)(void *data), void *data, size_t size,
	      int64_t span_ms);

/*
 * Whether so many children of this work are stuck, themselves or in a child of
 * theirs, that no more should be risked.
 */
bool child_has_many_stuck(int (*work)(void *data));

#endif
