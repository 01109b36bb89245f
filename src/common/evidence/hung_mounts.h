/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which mount a stuck thread waits on, and which mounts are "silent". A silent
 * mount is an NFS or FUSE mount whose server has requests waiting and does not
 * answer them. For FUSE that is judged by an unchanging count of requests, so a
 * slow daemon can seem silent.
 *
 * A mount of any other type is named only if the thread's system call has a
 * descriptor on it, or if the thread sees just one file system of that type.
 *
 * No mount is ever accessed. But the reads in /proc can block, so do not call
 * these functions from a thread that has a deadline.
 */
#ifndef CGROUP2X_EVIDENCE_HUNG_MOUNTS_H
#define CGROUP2X_EVIDENCE_HUNG_MOUNTS_H

#include "common/evidence/cause.h"
#include "common/evidence/connections.h"
#include "common/evidence/waitpoint.h"

#define SILENT_MOUNTS_MAX 8

/* The strings have been through text_clean(). Each is "" if it is not known. */
struct hung_mount {
	char mount[128];
	char fs_type[32];
	char server[96]; /* a host, or a FUSE daemon as "bindfs (pid 42)" */
	uint64_t connection; /* for FUSE, its number in fusectl; or 0 */
};

struct silent_mounts {
	size_t count;
	struct hung_mount list[SILENT_MOUNTS_MAX];
};

/*
 * The state of the node's connections. It is read once for all the threads of a
 * step, and has only the silent mounts that the first of those threads sees.
 * Start from {0}.
 */
struct mount_survey {
	bool done; /* whether the survey has been made */
	struct connections connections;
	bool is_silent[CONNECTIONS_MAX]; /* for each entry of connections */
	struct silent_mounts silent;
};

/* What has been found for one thread. Start from {0}. */
struct mount_finding {
	/*
	 * The mount that the thread waits on. Its fs_type is "" unless that is
	 * certain.
	 */
	struct hung_mount waiting_on;
	/*
	 * The type of the mount that it probably waits on, or "". This gives
	 * the cause when the stack shows only a wait for pages.
	 */
	char likely_type[32];
};

/*
 * Fill in finding for one thread, from its stack and its system call. This does
 * nothing if the stack shows a cause other than FUSE or a network file system.
 * Otherwise it first makes the survey, unless that is done already.
 */
void hung_mounts_find(struct mount_survey *survey, struct look_cache *cache,
		      pid_t tid, const struct stack_reading *reading,
		      const struct waitpoint *point,
		      struct mount_finding *finding);

/*
 * List the silent mounts in the caller's own mount namespace. This is work for
 * child_run(), and silent points to a struct silent_mounts. Returns 0.
 */
int hung_mounts_list(void *silent);

#endif
