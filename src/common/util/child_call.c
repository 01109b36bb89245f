/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work in a forked copy of this process. */
#include "common/util/child_call.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/util/file.h"
#include "common/util/thread.h"
#include "common/thresholds.h"

/* In memory that the child shares. */
struct call {
	int (*work)(void *data);
	void *argument;
	int rc;
	size_t size;
	max_align_t data[];
};

/* Closed descriptors would be reused, and Slurm's log written to a socket. */
static void mute(int fd, void *null_fd)
{
	dup2(*(int *)null_fd, fd);
}

static void run_child(struct call *call, pid_t parent)
{
	int null_fd = file_open(AT_FDCWD, "/dev/null", O_RDWR);
	sigset_t alarm_only;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	thread_name("cg2x-call");
	if (null_fd < 0 || getppid() != parent)
		_exit(1);
	fd_for_each(mute, &null_fd);
	signal(SIGALRM, SIG_DFL);
	sigemptyset(&alarm_only);
	sigaddset(&alarm_only, SIGALRM);
	pthread_sigmask(SIG_UNBLOCK, &alarm_only, NULL);
	alarm(CHILD_CALL_LIMIT_S);
	call->rc = call->work(call->argument);
	_exit(0);
}

/* On a thread of its own, since a fork waits for the lock of Slurm's log. */
static void fork_and_wait(void *data)
{
	struct call *call = data;
	pid_t parent = getpid();
	pid_t child = fork();

	if (child == 0)
		run_child(call, parent);
	if (child < 0)
		call->rc = last_error();
	else
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

static void release(void *data)
{
	struct call *call = data;

	munmap(call, sizeof(*call) + call->size);
}

static struct call *create(int (*work)(void *data), size_t size)
{
	struct call *call =
		mmap(NULL, sizeof(*call) + size, PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (call == MAP_FAILED)
		return NULL;
	*call = (struct call){ .work = work, .rc = -ECANCELED, .size = size };
	return call;
}

int child_call_start(struct async_call **async, int (*work)(void *data),
		     const void *data, size_t size)
{
	struct call *call = create(work, size);
	int rc;

	if (!call)
		return last_error();
	call->argument = memcpy(call->data, data, size);
	rc = async_call_start(async, fork_and_wait, release, call);
	if (rc < 0)
		release(call);
	return rc;
}

int child_call_finish(struct async_call *async, void *data)
{
	const struct call *call = async_call_data(async);
	int rc = call->rc;

	memcpy(data, call->data, call->size);
	async_call_drop(async);
	return rc;
}

int child_call_run(int (*work)(void *data), void *data)
{
	struct call *call = create(work, 0);
	int rc;

	if (!call)
		return last_error();
	call->argument = data;
	fork_and_wait(call);
	rc = call->rc;
	release(call);
	return rc;
}

void child_call_outlive_parent(const char *name)
{
	prctl(PR_SET_PDEATHSIG, 0);
	thread_name(name);
}
