/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The system calls that processes get stuck in, and where each names a file. */
#ifndef CGROUP2X_EVIDENCE_SYSCALLS_H
#define CGROUP2X_EVIDENCE_SYSCALLS_H

#include <stdint.h>

enum syscall_target {
	TARGET_NONE,
	TARGET_FD, /* the first argument */
	TARGET_FD_OF_TWO, /* the first argument, but it uses another too */
	TARGET_PATH, /* the first argument */
	TARGET_PATH_AT, /* a directory descriptor, then a path */
};

struct syscall_shape {
	uint64_t number;
	const char *name;
	enum syscall_target target;
};

/* NULL for a call that is not listed. */
const struct syscall_shape *syscall_shape(uint64_t number);

#endif
