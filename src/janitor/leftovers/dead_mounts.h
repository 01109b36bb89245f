/* SPDX-License-Identifier: GPL-2.0-or-later */
/* FUSE mounts whose daemon has gone, found through /sys/fs/fuse/connections. */
#ifndef CGROUP2X_JANITOR_LEFTOVERS_DEAD_MOUNTS_H
#define CGROUP2X_JANITOR_LEFTOVERS_DEAD_MOUNTS_H

#include "common/util/base.h"

#define DEAD_MOUNTS_NAMED 8

/* The text has been through text_clean(). */
struct dead_mount {
	uint64_t connection;
	int64_t mounted_ms; /* since the epoch */
	char point[256];
	char type[64];
	char source[128];
};

/* A user's mounts that were made in a span of time since the epoch. */
struct mount_span {
	uid_t uid;
	int64_t since_ms;
	int64_t until_ms;
};

struct dead_mounts {
	size_t count;
	struct dead_mount named[DEAD_MOUNTS_NAMED];
};

/* Whether there is such a FUSE mount. Does not block. */
bool dead_mounts_are_possible(const struct mount_span *span);

/* Those of them that are dead. Forks for each, and can take seconds. */
void dead_mounts_find(const struct mount_span *span, struct dead_mounts *dead);

#endif
