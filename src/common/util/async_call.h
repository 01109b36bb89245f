/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work that may block for ever, on a thread that nobody has to wait for.
 *
 * The plugins are linked so that they are never unmapped, because such a
 * thread can outlive their fini().
 */
#ifndef CGROUP2X_UTIL_ASYNC_CALL_H
#define CGROUP2X_UTIL_ASYNC_CALL_H

#include <pthread.h>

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

/* Stop caring. Accepts NULL. */
void async_call_drop(struct async_call *call);

/* Threads and conditions, as the daemons need them. */

/* Name the calling thread, for ps and top. */
void thread_name(const char *name);
bool thread_is_main(void);

/* Conditions on the monotonic clock. The wait is false once time is up. */
void condition_init(pthread_cond_t *condition);
bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock,
		    int64_t until_ms);

#endif
