/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Running work that may block for ever in a forked copy of this process. The
 * janitor and the command use this; the plugins use async_call.h.
 *
 * The child keeps none of its parent's descriptors but standard output. Nothing
 * here reaps it: the janitor ignores SIGCHLD, and the command soon exits.
 */
#ifndef CGROUP2X_UTIL_CHILD_H
#define CGROUP2X_UTIL_CHILD_H

#include <stdint.h>

#include "common/util/base.h"

struct child;

/*
 * Run work() in a child, on a copy of the size bytes at data. The copy is in
 * shared memory, so the parent can get it back with child_finish(), even from a
 * child that is stuck. Every child needs that call in the end.
 *
 * If name is NULL, the child is killed when its parent dies, or after
 * CHILD_LIMIT_S. Otherwise name is what ps shows, and the child has no time
 * limit and can outlive its parent.
 */
int child_start(struct child **child, const char *name, int (*work)(void *data),
		const void *data, size_t size);

/*
 * The parent's end of a socket to the child. It becomes readable when the work
 * is over or the child has died. work() must not write to the socket, since
 * that would pass for its end.
 */
int child_fd(const struct child *child);

/* The child's end of that socket, for use inside work(). */
int child_own_fd(void);

/*
 * Wait for up to span_ms. Returns whether the work is over or the child dead. A
 * signal can end the wait early.
 */
bool child_wait(const struct child *child, int64_t span_ms);

/*
 * Free the handle, without waiting. Unless data is NULL, the child's copy is
 * first copied to it, finished or not.
 *
 * Returns the result of work(), or -ECANCELED if the child died without one. If
 * the work is still going on, this returns -ETIMEDOUT and lets it run.
 */
int child_finish(struct child *child, void *data);

/* Send the child SIGKILL, unless its work is over. */
void child_stop(const struct child *child);

/*
 * Start a child, wait for it, and return as child_finish() does. The child is
 * killed if it takes longer than span_ms.
 */
int child_run(int (*work)(void *data), void *data, size_t size,
	      int64_t span_ms);

/*
 * Whether STUCK_CHILDREN_MAX children with this work function are stuck, so
 * that no more should be started. A child counts if child_finish() has copied
 * its data, and it or a process that it has forked has yet to exit. Only
 * LINGERING_MAX children are remembered, of all work functions together.
 */
bool child_has_many_stuck(int (*work)(void *data));

#endif
