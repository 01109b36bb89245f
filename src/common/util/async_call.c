/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work that may block for ever, on a thread that nobody has to wait for. */
#include "common/util/async_call.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#include "common/util/clock.h"
#include "common/util/thresholds.h"

struct async_call {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool work_is_done;
	bool dropped;
	void (*work)(void *data);
	void (*release)(void *data);
	void *data;
};

static void destroy(struct async_call *call)
{
	pthread_cond_destroy(&call->changed);
	pthread_mutex_destroy(&call->lock);
	free(call);
}

/*
 * The thread calls this with &call->work_is_done, and the owner with
 * &call->dropped. Whichever comes second frees the call.
 */
static void leave(struct async_call *call, bool *flag)
{
	bool last;

	pthread_mutex_lock(&call->lock);
	*flag = true;
	last = call->work_is_done && call->dropped;
	pthread_cond_broadcast(&call->changed);
	pthread_mutex_unlock(&call->lock);
	if (!last)
		return;
	if (call->release)
		call->release(call->data);
	destroy(call);
}

static void *run_call(void *data)
{
	struct async_call *call = data;

	thread_name("cg2x-async");
	call->work(call->data);
	leave(call, &call->work_is_done);
	return NULL;
}

/*
 * Start a detached thread with all signals blocked. Slurm's daemons expect
 * their signals to go to threads of their own.
 */
static int thread_spawn(void *(*run)(void *data), void *data)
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

int async_call_start(struct async_call **call, void (*work)(void *data),
		     void (*release)(void *data), void *data)
{
	struct async_call *made = calloc(1, sizeof(*made));
	int rc;

	if (!made)
		return -ENOMEM;
	pthread_mutex_init(&made->lock, NULL);
	condition_init(&made->changed);
	made->work = work;
	made->release = release;
	made->data = data;
	rc = thread_spawn(run_call, made);
	if (rc < 0)
		destroy(made);
	else
		*call = made;
	return rc;
}

bool async_call_wait(struct async_call *call, int64_t until_ms)
{
	bool work_is_done;

	pthread_mutex_lock(&call->lock);
	while (!call->work_is_done &&
	       condition_wait(&call->changed, &call->lock, until_ms))
		;
	work_is_done = call->work_is_done;
	pthread_mutex_unlock(&call->lock);
	return work_is_done;
}

void async_call_drop(struct async_call *call)
{
	if (call)
		leave(call, &call->dropped);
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
