/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work that may block for ever, on a thread that nobody has to wait for. */
#include "common/util/errand.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#include "common/util/clock.h"

/* Enough for a call to the controller, and little to pin under mlockall. */
#define STACK_BYTES ((size_t)512 * 1024)

struct errand {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool over;
	bool dropped;
	void (*work)(void *data);
	void (*release)(void *data);
	void *data;
};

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
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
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

static void destroy(struct errand *errand)
{
	pthread_cond_destroy(&errand->changed);
	pthread_mutex_destroy(&errand->lock);
	free(errand);
}

/* The thread and its owner each leave once; the second to do so cleans up. */
static void leave(struct errand *errand, bool *flag)
{
	bool last;

	pthread_mutex_lock(&errand->lock);
	*flag = true;
	last = errand->over && errand->dropped;
	pthread_cond_broadcast(&errand->changed);
	pthread_mutex_unlock(&errand->lock);
	if (!last)
		return;
	if (errand->release)
		errand->release(errand->data);
	destroy(errand);
}

static void *run_errand(void *data)
{
	struct errand *errand = data;

	thread_name("cg2x-errand");
	errand->work(errand->data);
	leave(errand, &errand->over);
	return NULL;
}

int errand_start(struct errand **errand, void (*work)(void *data),
		 void (*release)(void *data), void *data)
{
	struct errand *made = calloc(1, sizeof(*made));
	int rc;

	if (!made)
		return -ENOMEM;
	pthread_mutex_init(&made->lock, NULL);
	condition_init(&made->changed);
	made->work = work;
	made->release = release;
	made->data = data;
	rc = thread_spawn(run_errand, made);
	if (rc < 0)
		destroy(made);
	else
		*errand = made;
	return rc;
}

bool errand_wait(struct errand *errand, int64_t until_ms)
{
	bool over;

	pthread_mutex_lock(&errand->lock);
	while (!errand->over &&
	       condition_wait(&errand->changed, &errand->lock, until_ms))
		;
	over = errand->over;
	pthread_mutex_unlock(&errand->lock);
	return over;
}

void errand_drop(struct errand *errand)
{
	if (errand)
		leave(errand, &errand->dropped);
}
