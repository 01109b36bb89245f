/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work in a forked child, such as a call to the controller, which the janitor
 * never waits for. */
#ifndef CGROUP2X_JANITOR_FORKED_CALL_H
#define CGROUP2X_JANITOR_FORKED_CALL_H

#include "common/util/child.h"
#include "janitor/context.h"

/* Start from {0}. */
struct forked_call {
	const char *name; /* see child_start() */
	struct child *child; /* NULL if none is under way */
	int64_t asked_ms;
	int64_t due_ms; /* 0 once it is over */
};

/* work gets a copy of data, in another process. */
int forked_call_start(struct forked_call *call, const struct context *context,
		      int (*work)(void *data), const void *data, size_t size);

/* -EINPROGRESS, or else the result of the work, with its data copied out. */
int forked_call_collect(struct forked_call *call, const struct context *context,
			void *data);

/* Kill a call that is under way, and copy out its data as it is now. */
void forked_call_cut_short(struct forked_call *call,
			   const struct context *context, void *data);

/* A call that is under way is left to end by itself. */
void forked_call_abandon(struct forked_call *call,
			 const struct context *context);

/* When to try again after this many failures, which it counts. */
int64_t forked_call_retry_ms(uint32_t *failures, int64_t cap_ms);

#endif
