/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where in the kernel a thread waits, and on which file. Reading this touches
 * no file system but /proc, yet it takes locks that the thread may hold, so it
 * can block for ever: keep it off any thread with a deadline.
 */
#ifndef CGROUP2X_EVIDENCE_WAITPOINT_H
#define CGROUP2X_EVIDENCE_WAITPOINT_H

#include "common/evidence/look_cache.h"

/* Each is "" where the kernel does not show it. Paths are cleaned text. */
struct waitpoint {
	char stack[640]; /* function names, the innermost first */
	char syscall[24];
	char file[256];
	char mount[128];
	char fs_type[32];
	uint64_t mount_id;
	bool mount_is_sure; /* taken from the call's only descriptor */
	bool exiting; /* and so in no system call */
};

void waitpoint_read(pid_t tid, struct look_cache *cache,
		    struct waitpoint *point);

/* Replace a wchan that is no function of the stack with the innermost one. */
void waitpoint_correct_wchan(const struct waitpoint *point, char *wchan,
			     size_t size);

/* The parsers behind it. */
void waitpoint_parse_stack(const char *content, struct waitpoint *point);

/* The mount with this id or, if id is 0, the one that path lies in. */
void waitpoint_parse_mounts(const char *content, uint64_t id, const char *path,
			    struct waitpoint *point);

#endif
