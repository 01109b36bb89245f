/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding FUSE mounts whose daemon has gone, such as an sshfs that was killed
 * with its job. /sys/fs/fuse/connections tells who made each mount, and when.
 *
 * A mount is probed by asking for its free space, as its owner. Only the
 * janitor's own mount namespace is searched. A mount in a job's private
 * namespace goes with the job, and is never seen here.
 */
#ifndef CGROUP2X_JANITOR_LEFTOVERS_DEAD_MOUNTS_H
#define CGROUP2X_JANITOR_LEFTOVERS_DEAD_MOUNTS_H

#include "common/util/base.h"

/* The search stops once it has found this many. */
#define DEAD_MOUNTS_NAMED 8

/* The three strings have been through text_clean(), so they are safe to log. */
struct dead_mount {
	uint64_t connection; /* its number in /sys/fs/fuse/connections */
	int64_t mounted_ms; /* since the epoch */
	char point[256];
	char type[64];
	char source[128];
};

/* Selects the mounts that one user made between two times of the wall clock. */
struct mount_span {
	uid_t uid;
	int64_t since_ms;
	int64_t until_ms;
};

struct dead_mounts {
	size_t count;
	struct dead_mount named[DEAD_MOUNTS_NAMED];
};

/* Whether span selects any FUSE mount, dead or alive. This does not block. */
bool dead_mounts_are_possible(const struct mount_span *span);

/*
 * Find the dead mounts among those that span selects. The search stops after
 * MOUNT_PROBE_MS, so the list may be incomplete. This forks for each probe and
 * can take seconds, so call it in a child process.
 */
void dead_mounts_find(const struct mount_span *span, struct dead_mounts *dead);

#endif
