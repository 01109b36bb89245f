/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread's wait point: where in the kernel it waits, and on which file.
 *
 * Reading it touches no file system but /proc. But it takes locks that the
 * stuck thread may hold, so it can block for ever. Do not read it from a thread
 * that has a deadline.
 */
#ifndef CGROUP2X_EVIDENCE_WAITPOINT_H
#define CGROUP2X_EVIDENCE_WAITPOINT_H

#include "common/evidence/look_cache.h"

/*
 * The strings have been through text_clean(). Each is "" if the kernel does not
 * show it.
 */
struct waitpoint {
	char stack[640]; /* functions and [modules], the innermost first */
	/* Empty for a call that we do not know, or if the thread is in none. */
	char syscall[24];
	char file[256]; /* the file that the system call is about */
	char mount[128]; /* the mount point of that file */
	char fs_type[32];
	uint64_t mount_id; /* as in mountinfo, or 0 */
	/*
	 * True if the call uses just one descriptor, and the mount is that
	 * descriptor's. Otherwise the mount is a guess.
	 */
	bool mount_is_sure;
	bool exiting; /* whether the thread is in its exit */
};

/* Fill in point, with as much as can be read. */
void waitpoint_read(pid_t tid, struct look_cache *cache,
		    struct waitpoint *point);

/*
 * If wchan is not a function of the point's stack, replace it with the stack's
 * innermost function other than __switch_to. With no stack, wchan stays as it
 * is.
 */
void waitpoint_correct_wchan(const struct waitpoint *point, char *wchan,
			     size_t size);

/* Set point->stack from the content of /proc/PID/stack. */
void waitpoint_parse_stack(const char *content, struct waitpoint *point);

/*
 * Set the point's mount, fs_type and mount_id from the content of mountinfo.
 * The mount is the one with this id or, if id is 0, the one that path lies in.
 */
void waitpoint_parse_mounts(const char *content, uint64_t id, const char *path,
			    struct waitpoint *point);

#endif
