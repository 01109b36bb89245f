/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work in a forked copy of this process. */
#include "common/util/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/thresholds.h"

/* The descriptor of a child's end of its socket. */
#define OWN_FD 3
#define LINGERING_MAX 32

/* This struct, with the data at its end, is shared with the child. */
struct child {
	int (*work)(void *data);
	pid_t pid;
	int fd;
	_Atomic int rc;
	size_t size;
	max_align_t data[];
};

/*
 * The sockets of children that have had child_finish(), but may not have exited
 * yet. A slot is free if work is NULL.
 */
static struct lingering {
	int (*work)(void *data);
	int fd;
} lingering[LINGERING_MAX];

/* The whole life of the child. */
static _Noreturn void run_child(struct child *child, const char *name,
				int own_fd, pid_t parent)
{
	/* A child with a name has no time limit, and can outlive its parent. */
	const bool is_detached = name != NULL;
	int null_fd;

	prctl(PR_SET_PDEATHSIG, is_detached ? 0 : SIGKILL);
	prctl(PR_SET_NAME, name ? name : "cg2x-call");
	/* The parent may have died before PR_SET_PDEATHSIG took effect. */
	if (!is_detached && getppid() != parent)
		_exit(EXIT_FAILURE);
	if (dup2(own_fd, OWN_FD) < 0)
		_exit(EXIT_FAILURE);
	fcntl(OWN_FD, F_SETFD, FD_CLOEXEC);
	fd_close_above(OWN_FD);
	memset(lingering, 0, sizeof(lingering));
	null_fd = file_open(AT_FDCWD, "/dev/null", O_RDWR);
	dup2(null_fd, STDIN_FILENO);
	dup2(null_fd, STDERR_FILENO);
	signal(SIGCHLD, SIG_DFL);
	alarm(is_detached ? 0 : CHILD_LIMIT_S);
	child->rc = child->work(child->data);
	send(OWN_FD, "", 1, MSG_NOSIGNAL);
	_exit(EXIT_SUCCESS);
}

static int spawn(struct child *child, const char *name)
{
	pid_t parent = getpid();
	int ends[2];
	pid_t pid;
	int rc;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return last_error();
	pid = fork();
	if (pid == 0)
		run_child(child, name, ends[1], parent);
	rc = pid < 0 ? last_error() : 0;
	close(ends[1]);
	child->pid = pid;
	child->fd = ends[0];
	if (rc < 0)
		close(child->fd);
	return rc;
}

int child_start(struct child **child, const char *name, int (*work)(void *data),
		const void *data, size_t size)
{
	struct child *made =
		mmap(NULL, sizeof(*made) + size, PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int rc;

	if (made == MAP_FAILED)
		return last_error();
	made->work = work;
	made->rc = -ECANCELED;
	made->size = size;
	memcpy(made->data, data, size);
	rc = spawn(made, name);
	if (rc < 0)
		munmap(made, sizeof(*made) + size);
	else
		*child = made;
	return rc;
}

int child_fd(const struct child *child)
{
	return child->fd;
}

int child_own_fd(void)
{
	return OWN_FD;
}

static short await_socket(int fd, int64_t span_ms)
{
	const struct timespec span = { span_ms / SECOND_MS,
				       span_ms % SECOND_MS * 1000000 };
	struct pollfd wanted = { .fd = fd, .events = POLLIN };

	ppoll(&wanted, 1, &span, NULL);
	return wanted.revents;
}

bool child_wait(const struct child *child, int64_t span_ms)
{
	return await_socket(child->fd, span_ms) != 0;
}

/*
 * Free the slots of children that have exited. A socket gives POLLHUP once the
 * child, and every process that it forked, has closed the other end.
 */
static void forget_exited(void)
{
	for (size_t i = 0; i < LINGERING_MAX; i++) {
		if (lingering[i].work &&
		    (await_socket(lingering[i].fd, 0) & POLLHUP)) {
			close(lingering[i].fd);
			lingering[i].work = NULL;
		}
	}
}

int child_finish(struct child *child, void *data)
{
	int rc = child_wait(child, 0) ? child->rc : -ETIMEDOUT;
	struct lingering *slot = lingering;

	if (data)
		memcpy(data, child->data, child->size);
	forget_exited();
	while (slot < lingering + LINGERING_MAX && slot->work)
		slot++;
	if (data && slot < lingering + LINGERING_MAX)
		*slot = (struct lingering){ child->work, child->fd };
	else
		close(child->fd);
	munmap(child, sizeof(*child) + child->size);
	return rc;
}

void child_stop(const struct child *child)
{
	if (!child_wait(child, 0))
		kill(child->pid, SIGKILL);
}

int child_run(int (*work)(void *data), void *data, size_t size, int64_t span_ms)
{
	struct child *child = NULL;
	int rc = child_start(&child, NULL, work, data, size);

	if (!child)
		return rc;
	if (!child_wait(child, span_ms))
		child_stop(child);
	return child_finish(child, data);
}

bool child_has_many_stuck(int (*work)(void *data))
{
	size_t count = 0;

	forget_exited();
	for (size_t i = 0; i < LINGERING_MAX; i++)
		if (lingering[i].work == work)
			count++;
	return count >= STUCK_CHILDREN_MAX;
}
