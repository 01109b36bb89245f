/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Two idioms that are used everywhere in this source.
 *
 * A function that can fail returns a negative errno, such as -ENOENT. A
 * variable for a descriptor holds such an error while nothing is open.
 *
 * A variable that is declared with a scoped_* attribute is released when it
 * goes out of scope, so it must always be initialized. For example,
 * "scoped_close int fd = -EBADF;" is closed on every return if it is open by
 * then.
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

/* The negative errno of the libc call that has just failed. It is never 0. */
static inline int last_error(void)
{
	int code = errno;

	return code > 0 ? -code : -EIO;
}

/*
 * Store rc in *first if it is an error and *first is not one yet. This is for
 * loops that go on after a failure.
 */
static inline void keep_first_error(int *first, int rc)
{
	if (*first >= 0 && rc < 0)
		*first = rc;
}

/* -1, 0 or 1, as one is less than, equal to or greater than other. */
static inline int order_of(uint64_t one, uint64_t other)
{
	return (one > other) - (one < other);
}

/* now less before, or 0 if that would be negative. */
static inline uint64_t growth(uint64_t before, uint64_t now)
{
	return now > before ? now - before : 0;
}

#endif
