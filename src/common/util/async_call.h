/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work that may block for ever, on a thread that nobody has to wait for.
 *
 * The plugins are linked so that they are never unmapped, because such a
 * thread can outlive their fini().
 */
#ifndef CGROUP2X_UTIL_ASYNC_CALL_H
#define CGROUP2X_UTIL_ASYNC_CALL_H

#include "common/util/base.h"

struct async_call;

/*
 * Run work(data) on a new thread. release(data), which may be NULL, is called
 * once the work is over and the call is dropped, whichever comes last. If
 * the start fails, data still belongs to the caller.
 */
int async_call_start(struct async_call **call, void (*work)(void *data),
		     void (*release)(void *data), void *data);

/* Whether the work was over by until_ms. If so, its data may be read. */
bool async_call_wait(struct async_call *call, int64_t until_ms);

void *async_call_data(const struct async_call *call);

/* A descriptor, the call's own, that is readable once the work is over. */
int async_call_fd(struct async_call *call);

/* Stop caring. Accepts NULL. */
void async_call_drop(struct async_call *call);

#endif
