/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Wrappers around the C library. Makefile.inc lists them for the linker. */
#include "calls.h"

#include <fcntl.h>
#include <json.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <time.h>

#include "common/proc/pidfd_numbers.h"
#include "common/util/clock.h"
#include "wrapper.h"

#define FALLIBLE(type, name, failure, code, parameters, arguments)   \
	WRAPPER(type, name, parameters)                              \
	{                                                            \
		return fails(#name, code) ? (failure) :              \
					    __real_##name arguments; \
	}

/* Relaxed, so that counting hides no race from ThreadSanitizer. */
#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)

struct start {
	void *(*run)(void *data);
	void *data;
};

static _Atomic uint64_t made;
static _Atomic uint64_t fail_from;
static _Atomic uint64_t fail_count;
static const char *_Atomic failed;
static const char *_Atomic spared;
static const char *_Atomic held_name;
static atomic_bool held;
static atomic_int threads;
static int (*on_kill)(pid_t pid, int signal);
static int (*on_pidfd_open)(pid_t pid);
static void (*on_cgroup_kill)(void);
static void (*on_move)(pid_t tid, bool holds);
static void (*on_open)(const char *name);
static _Thread_local char last_opened[32];

static struct {
	_Atomic int64_t now_ms; /* 0 while time is real */
	int64_t change_ms;
	void (*change)(void);
} simulated;

void calls_reset(void)
{
	calls_stop_failing();
	calls_hold(NULL);
	failed = NULL;
	spared = NULL;
	on_kill = NULL;
	on_pidfd_open = NULL;
	on_cgroup_kill = NULL;
	on_move = NULL;
	on_open = NULL;
	simulated.now_ms = 0;
	simulated.change = NULL;
}

uint64_t calls_made(void)
{
	return made;
}

void calls_fail(uint64_t nth, uint64_t count)
{
	fail_count = 0;
	fail_from = made + nth;
	fail_count = count;
}

bool calls_stop_failing(void)
{
	fail_count = 0;
	return made >= fail_from;
}

void calls_spare(const char *name)
{
	spared = name;
}

const char *calls_failed(void)
{
	return failed;
}

void calls_hold(const char *name)
{
	held_name = name;
}

bool calls_are_held(void)
{
	return held;
}

int calls_threads(void)
{
	return threads;
}

void calls_on_kill(int (*handler)(pid_t pid, int signal))
{
	on_kill = handler;
}

void calls_on_pidfd_open(int (*handler)(pid_t pid))
{
	on_pidfd_open = handler;
}

void calls_on_cgroup_kill(void (*handler)(void))
{
	on_cgroup_kill = handler;
}

void calls_on_open(void (*handler)(const char *name))
{
	on_open = handler;
}

void calls_on_move(void (*handler)(pid_t tid, bool holds))
{
	on_move = handler;
}

void calls_simulate_time(int64_t after_ms, void (*change)(void))
{
	simulated.now_ms = clock_now_ms();
	simulated.change_ms = simulated.now_ms + after_ms;
	simulated.change = change;
}

static bool fails(const char *name, int code)
{
	uint64_t number =
		atomic_fetch_add_explicit(&made, 1, memory_order_relaxed) + 1;
	uint64_t from = PEEK(fail_from);

	if (number < from || number - from >= PEEK(fail_count) ||
	    (spared && !strcmp(name, spared)))
		return false;
	failed = name;
	errno = code;
	return true;
}

/* clang-format off */
FALLIBLE(void *, malloc, NULL, ENOMEM, (size_t size), (size))
FALLIBLE(void *, calloc, NULL, ENOMEM, (size_t count, size_t size),
	 (count, size))
FALLIBLE(void *, realloc, NULL, ENOMEM, (void *old, size_t size), (old, size))
FALLIBLE(void *, reallocarray, NULL, ENOMEM,
	 (void *old, size_t count, size_t size), (old, count, size))
FALLIBLE(char *, strdup, NULL, ENOMEM, (const char *text), (text))
FALLIBLE(DIR *, fdopendir, NULL, ENOMEM, (int fd), (fd))
FALLIBLE(struct dirent *, readdir, NULL, ENOMEM, (DIR *dir), (dir))
FALLIBLE(int, fstat, -1, ENOMEM, (int fd, struct stat *status), (fd, status))
FALLIBLE(int, faccessat, -1, ENOMEM,
	 (int fd, const char *name, int mode, int flags),
	 (fd, name, mode, flags))
FALLIBLE(int, unlinkat, -1, ENOMEM, (int fd, const char *name, int flags),
	 (fd, name, flags))
FALLIBLE(int, eventfd, -1, EMFILE, (unsigned int count, int flags),
	 (count, flags))
FALLIBLE(int, flock, -1, ENOLCK, (int fd, int operation), (fd, operation))
FALLIBLE(ssize_t, read, -1, ENOMEM, (int fd, void *to, size_t size),
	 (fd, to, size))
FALLIBLE(off_t, lseek, -1, EIO, (int fd, off_t offset, int whence),
	 (fd, offset, whence))
FALLIBLE(int, fchmod, -1, ENOMEM, (int fd, mode_t mode), (fd, mode))
FALLIBLE(int, waitid, -1, EINTR,
	 (idtype_t type, id_t id, siginfo_t *info, int flags),
	 (type, id, info, flags))
FALLIBLE(ssize_t, fgetxattr, -1, ENOMEM,
	 (int fd, const char *name, void *to, size_t size),
	 (fd, name, to, size))
FALLIBLE(int, fsetxattr, -1, ENOMEM,
	 (int fd, const char *name, const void *from, size_t size, int flags),
	 (fd, name, from, size, flags))
FALLIBLE(struct json_object *, json_object_new_object, NULL, ENOMEM, (void), ())
FALLIBLE(struct json_object *, json_object_new_string, NULL, ENOMEM,
	 (const char *text), (text))
FALLIBLE(struct json_object *, json_object_new_int64, NULL, ENOMEM,
	 (int64_t number), (number))
FALLIBLE(int, json_object_object_add, -1, ENOMEM,
	 (struct json_object *object, const char *key,
	  struct json_object *value),
	 (object, key, value))
FALLIBLE(const char *, json_object_to_json_string_ext, NULL, ENOMEM,
	 (struct json_object *object, int flags), (object, flags))
FALLIBLE(const char *, json_object_to_json_string, NULL, ENOMEM,
	 (struct json_object *object), (object))
/* clang-format on */

/* No call of ours has more arguments, and gettid cannot fail. */
WRAPPER(long, syscall, (long number, long a, long b, long c, long d))
{
	if (number != SYS_gettid && fails("syscall", ENOMEM))
		return -1;
	if (number == SYS_pidfd_open && on_pidfd_open)
		return on_pidfd_open((pid_t)a);
	return __real_syscall(number, a, b, c, d);
}

int __wrap_asprintf(char **text, const char *format, ...) PRINTF_LIKE(2, 3);
WRAPPER(int, asprintf, (char **text, const char *format, ...))
{
	va_list args;
	int length;

	if (fails("asprintf", ENOMEM))
		return -1;
	va_start(args, format);
	length = vasprintf(text, format, args);
	va_end(args);
	return length;
}

WRAPPER(ssize_t, write, (int fd, const void *from, size_t size))
{
	bool kills = !strcmp(last_opened, "cgroup.kill");
	bool holds = !strcmp(last_opened, "held/cgroup.threads");
	bool moves = holds || !strcmp(last_opened, "cgroup.threads");

	*last_opened = '\0';
	if (fails("write", ENOMEM))
		return -1;
	if (kills && on_cgroup_kill)
		on_cgroup_kill();
	if (moves && on_move) {
		on_move((pid_t)strtol(from, NULL, 10), holds);
		return (ssize_t)size;
	}
	return __real_write(fd, from, size);
}

static bool is_removed(int fd)
{
	struct stat status;

	return __real_fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	       !status.st_nlink;
}

static void hold_up(const char *name)
{
	const char *wanted = PEEK(held_name);

	if (!wanted || strcmp(name, wanted) != 0)
		return;
	held = true;
	while (held_name)
		nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
	held = false;
}

WRAPPER(int, openat, (int fd, const char *name, int flags, ...))
{
	mode_t mode = 0;
	va_list args;

	va_start(args, flags);
	if (flags & O_CREAT)
		mode = va_arg(args, mode_t);
	va_end(args);
	hold_up(name);
	if (fails("openat", EMFILE))
		return -1;
	if (on_open)
		on_open(name);
	fd = __real_openat(fd, strcmp(name, "/dev/kmsg") ? name : "kmsg", flags,
			   mode);
	snprintf(last_opened, sizeof(last_opened), "%s",
		 fd >= 0 && (flags & O_WRONLY) ? name : "");
	return fd;
}

WRAPPER(ssize_t, pread, (int fd, void *to, size_t size, off_t offset))
{
	if (fails("pread", ENOMEM))
		return -1;
	if (!is_removed(fd))
		return __real_pread(fd, to, size, offset);
	errno = ENODEV;
	return -1;
}

/* What _FORTIFY_SOURCE makes of pread(). */
WRAPPER(ssize_t, __pread_chk,
	(int fd, void *to, size_t size, off_t offset, size_t room))
{
	return __wrap_pread(fd, to, MIN(size, room), offset);
}

WRAPPER(int, kill, (pid_t pid, int signal))
{
	siginfo_t unused;

	/* On a busy machine, a forked call can be cut short in any test. */
	if (waitid(P_PID, (id_t)pid, &unused, WEXITED | WNOHANG | WNOWAIT) == 0)
		return __real_kill(pid, signal);
	if (!on_kill)
		abort();
	return fails("kill", EPERM) ? -1 : on_kill(pid, signal);
}

static int pass_time(bool wakes, int timeout_ms)
{
	int64_t until_ms = simulated.now_ms + timeout_ms;
	void (*change)(void) = simulated.change;

	if (timeout_ms < 0)
		abort();
	simulated.now_ms = until_ms;
	if (!change || until_ms < simulated.change_ms)
		return 0;
	simulated.change = NULL;
	if (wakes)
		simulated.now_ms = simulated.change_ms;
	change();
	return wakes;
}

WRAPPER(int, poll, (struct pollfd * fds, nfds_t count, int timeout_ms))
{
	/* With no descriptors there is nothing to allocate. */
	if (count && fails("poll", ENOMEM))
		return -1;
	if (simulated.now_ms)
		return pass_time(count > 0, timeout_ms);
	for (nfds_t i = 0; i < count; i++)
		if (is_removed(fds[i].fd))
			timeout_ms = 0;
	return __real_poll(fds, count, timeout_ms);
}

WRAPPER(int, __poll_chk,
	(struct pollfd * fds, nfds_t count, int timeout_ms, size_t room))
{
	return __wrap_poll(fds, MIN(count, room / sizeof(*fds)), timeout_ms);
}

WRAPPER(int, clock_gettime, (clockid_t clock, struct timespec *now))
{
	if (!simulated.now_ms)
		return __real_clock_gettime(clock, now);
	now->tv_sec = simulated.now_ms / SECOND_MS;
	now->tv_nsec = simulated.now_ms % SECOND_MS * 1000000;
	return 0;
}

static void *run_counted(void *data)
{
	struct start start = *(struct start *)data;
	void *result;

	free(data);
	result = start.run(start.data);
	threads--;
	return result;
}

WRAPPER(int, pthread_create,
	(pthread_t * thread, const pthread_attr_t *attributes,
	 void *(*run)(void *data), void *data))
{
	struct start *start;
	int rc;

	if (fails("pthread_create", EAGAIN))
		return EAGAIN;
	start = __real_malloc(sizeof(*start));
	if (!start)
		return EAGAIN;
	*start = (struct start){ run, data };
	threads++;
	rc = __real_pthread_create(thread, attributes, run_counted, start);
	if (rc) {
		threads--;
		free(start);
	}
	return rc;
}
