/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work that may block, such as a call to the controller, done in a child
 * process. The janitor never waits for the child. The end of the work wakes the
 * janitor, which then collects the result.
 */
#ifndef CGROUP2X_JANITOR_FORKED_CALL_H
#define CGROUP2X_JANITOR_FORKED_CALL_H

#include "common/util/child.h"
#include "janitor/context.h"

/* One call at a time. Start from {0}, and do not move it during a call. */
struct forked_call {
	/*
	 * NULL for a child that is killed when the janitor dies, or after
	 * CHILD_LIMIT_S. A child with a name, which ps shows, is killed in
	 * neither case. See child_start().
	 */
	const char *name;
	struct child *child; /* NULL if no call is under way */
	int64_t asked_ms; /* when the latest call was started */
	int64_t due_ms; /* NEVER_MS until the work is over, and then 0 */
};

/*
 * Run work in a child process, on a copy of data. No call may be under way.
 * Returns 0 or a negative errno.
 */
int forked_call_start(struct forked_call *call, const struct context *context,
		      int (*work)(void *data), const void *data, size_t size);

/*
 * A call must be under way. Returns -EINPROGRESS until wakeup_deliver() has
 * seen the end of the work. Otherwise this ends the call, copies the child's
 * data to data, and returns what work returned, or -ECANCELED if the child died
 * first.
 */
int forked_call_collect(struct forked_call *call, const struct context *context,
			void *data);

/*
 * Kill the child of a call that is under way, and end the call. What the child
 * has written so far is copied to data.
 */
void forked_call_cut_short(struct forked_call *call,
			   const struct context *context, void *data);

/* Forget the call, if there is one. Its child is left to end by itself. */
void forked_call_abandon(struct forked_call *call,
			 const struct context *context);

/*
 * Count one more failure in *failures, and return the time of the next try. The
 * pause doubles with each failure, up to cap_ms. It has jitter, so that many
 * nodes do not all call at once.
 */
int64_t forked_call_retry_ms(uint32_t *failures, int64_t cap_ms);

#endif
