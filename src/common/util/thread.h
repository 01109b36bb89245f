/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Threads and conditions, as the daemons need them. */
#ifndef CGROUP2X_UTIL_THREAD_H
#define CGROUP2X_UTIL_THREAD_H

#include <pthread.h>

#include "common/util/base.h"

/* A detached thread with all signals blocked, which the daemons rely on. */
int thread_spawn(void *(*run)(void *data), void *data);

/* Name the calling thread, for ps and top. */
void thread_name(const char *name);
bool thread_is_main(void);

/* Conditions on the monotonic clock. The wait is false once time is up. */
void condition_init(pthread_cond_t *condition);
bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock,
		    int64_t until_ms);

#endif
