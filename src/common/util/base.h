/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The two idioms of this code base. A function that can fail returns a
 * negative errno. A resource is released by a scoped_* attribute on the
 * variable that holds it.
 */
#ifndef CGROUP2X_UTIL_BASE_H
#define CGROUP2X_UTIL_BASE_H

#include <dirent.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/types.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(fmt, args) __attribute__((format(printf, fmt, args)))

#define scoped_free __attribute__((cleanup(release_memory)))
#define scoped_close __attribute__((cleanup(release_fd)))
#define scoped_closedir __attribute__((cleanup(release_dir)))

static inline void release_memory(void *pointer)
{
	free(*(void **)pointer);
}

static inline void release_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -EBADF;
}

static inline void release_dir(DIR **dir)
{
	if (*dir)
		closedir(*dir);
}

/* The error of the libc call that has just failed; never zero. */
static inline int last_error(void)
{
	int code = errno;

	return code > 0 ? -code : -EIO;
}

/* For loops that go on after a failure and report the first one. */
static inline void keep_first_error(int *first, int rc)
{
	if (*first >= 0 && rc < 0)
		*first = rc;
}

/* For qsort and its kin. */
static inline int order_of(uint64_t one, uint64_t other)
{
	return (one > other) - (one < other);
}

/* By how much a counter has grown; zero if it has not. */
static inline uint64_t growth(uint64_t before, uint64_t now)
{
	return now > before ? now - before : 0;
}

#endif
