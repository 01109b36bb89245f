/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A temporary folder, which is the working directory while a test runs. These
 * functions go around the wrappers of calls.h, and abort if they fail.
 */
#ifndef CGROUP2X_UNIT_SCRATCH_H
#define CGROUP2X_UNIT_SCRATCH_H

#include "common/util/base.h"

#define SCRATCH_TEST(name) \
	cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)

int scratch_enter(void **state);
int scratch_leave(void **state);

/* Make a file and the folders above it. */
void put_bytes(const char *path, const void *bytes, size_t length);
void put(const char *path, const char *content);

/*
 * Change a file in one move, as the kernel does, for a reader that has it
 * open. It is padded with newlines, so its length never changes.
 */
void put_live(const char *dir, const char *name, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* "" if the file is missing. Valid until the next call. */
const char *get(const char *path);

size_t count_in(const char *path, const char *needle);
void remove_all(const char *path);
size_t count_descriptors(void);

#endif
