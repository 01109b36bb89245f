/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Running work that may block for ever on a thread of its own. The caller can
 * stop waiting for that thread at any time.
 *
 * Such a thread can outlive a plugin's fini(). The plugins are therefore linked
 * with -z nodelete, so that their code is never unmapped.
 */
#ifndef CGROUP2X_UTIL_ASYNC_CALL_H
#define CGROUP2X_UTIL_ASYNC_CALL_H

#include <pthread.h>

#include "common/util/base.h"

struct async_call;

/*
 * Run work(data) on a new thread. The caller must later call async_call_drop().
 * release(data) is called once the work is over and the call has been dropped,
 * on whichever thread comes last. release may be NULL. If the start fails,
 * release is not called, and data still belongs to the caller.
 */
int async_call_start(struct async_call **call, void (*work)(void *data),
		     void (*release)(void *data), void *data);

/*
 * Wait for the work to end, until the time until_ms at most. Returns whether it
 * has ended. Only then may the caller read its data.
 */
bool async_call_wait(struct async_call *call, int64_t until_ms);

/*
 * Give up the handle, without waiting. Work that is not over runs on. Accepts
 * NULL.
 */
void async_call_drop(struct async_call *call);

/* The rest are general helpers for threads and condition variables. */

/* Name the calling thread, for ps and top. */
void thread_name(const char *name);

/* Whether the caller is the main thread of its process. */
bool thread_is_main(void);

/* Initialize a condition variable that uses the monotonic clock. */
void condition_init(pthread_cond_t *condition);

/* Wait on such a condition. Returns false if the time until_ms has come. */
bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock,
		    int64_t until_ms);

#endif
