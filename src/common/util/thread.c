/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Threads and conditions, as the daemons need them. */
#include "common/util/thread.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#include "common/util/clock.h"
#include "common/thresholds.h"

int thread_spawn(void *(*run)(void *data), void *data)
{
	sigset_t all;
	sigset_t before;
	pthread_attr_t attributes;
	pthread_t thread;
	int rc = pthread_attr_init(&attributes);

	if (rc)
		return -rc;
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	rc = pthread_create(&thread, &attributes, run, data);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	return -rc;
}

bool thread_is_main(void)
{
	return syscall(SYS_gettid) == getpid();
}

void thread_name(const char *name)
{
	prctl(PR_SET_NAME, name);
}

void condition_init(pthread_cond_t *condition)
{
	pthread_condattr_t attributes;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(condition, &attributes);
	pthread_condattr_destroy(&attributes);
}

bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock,
		    int64_t until_ms)
{
	const struct timespec until = {
		.tv_sec = until_ms / SECOND_MS,
		.tv_nsec = until_ms % SECOND_MS * 1000000,
	};

	return pthread_cond_timedwait(condition, lock, &until) == 0;
}
