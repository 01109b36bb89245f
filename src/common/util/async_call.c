/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work that may block for ever, on a thread that nobody has to wait for. */
#include "common/util/async_call.h"

#include <sys/eventfd.h>

#include "common/util/thread.h"

struct async_call {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool over;
	bool dropped;
	int over_fd; /* made when it is first asked for */
	void (*work)(void *data);
	void (*release)(void *data);
	void *data;
};

static void destroy(struct async_call *call)
{
	release_fd(&call->over_fd);
	pthread_cond_destroy(&call->changed);
	pthread_mutex_destroy(&call->lock);
	free(call);
}

/* The thread and its owner each leave once; the second to do so cleans up. */
static void leave(struct async_call *call, bool *flag)
{
	bool last;

	pthread_mutex_lock(&call->lock);
	*flag = true;
	last = call->over && call->dropped;
	pthread_cond_broadcast(&call->changed);
	if (call->over && call->over_fd >= 0)
		eventfd_write(call->over_fd, 1);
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
	leave(call, &call->over);
	return NULL;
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
	made->over_fd = -EBADF;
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
	bool over;

	pthread_mutex_lock(&call->lock);
	while (!call->over &&
	       condition_wait(&call->changed, &call->lock, until_ms))
		;
	over = call->over;
	pthread_mutex_unlock(&call->lock);
	return over;
}

void *async_call_data(const struct async_call *call)
{
	return call->data;
}

int async_call_fd(struct async_call *call)
{
	int fd;

	pthread_mutex_lock(&call->lock);
	if (call->over_fd < 0)
		call->over_fd = eventfd(call->over, EFD_CLOEXEC);
	fd = call->over_fd < 0 ? last_error() : call->over_fd;
	pthread_mutex_unlock(&call->lock);
	return fd;
}

void async_call_drop(struct async_call *call)
{
	if (call)
		leave(call, &call->dropped);
}
