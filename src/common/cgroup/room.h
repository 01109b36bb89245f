/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether slurmstepd can allocate without reaching a limit that it shares with
 * the job. Asking allocates nothing, in the kernel either.
 */
#ifndef CGROUP2X_CGROUP_ROOM_H
#define CGROUP2X_CGROUP_ROOM_H

#include "common/cgroup/step.h"

/* The job's limit, and on v1 the step's. */
#define ROOM_LIMITS 2

struct room {
	struct gauge {
		int usage_fd;
		int limit_fd;
		int stat_fd;
	} gauges[ROOM_LIMITS];
	const char *const *cache_keys;
	/* Not on the stack, where its first use would take new pages. */
	char stat[4096];
};

/* A limit that cannot be read counts as leaving room. */
void room_open(struct room *room, const struct stepcg *cg);
void room_close(struct room *room);

bool room_is_left(const struct room *room);

/* The same once the page cache is dropped, as the kernel would before a kill.
 */
bool room_can_be_made(struct room *room);

#endif
