/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding processes that came from a job and live outside its cgroups. Two
 * places are searched: the user's slice under systemd, where rootless
 * containers go too, and atd's service.
 *
 * A process there counts as the job's in two cases:
 *
 * - It belongs to the job's user, and its environment has the job's id and this
 *   node's name.
 * - Its parent counts as the job's, and its environment names no other job.
 *
 * A process in a login session never counts. Nor does one of root's, unless the
 * job is root's.
 */
#ifndef CGROUP2X_JANITOR_LEFTOVERS_ESCAPES_H
#define CGROUP2X_JANITOR_LEFTOVERS_ESCAPES_H

#include "common/cgroup/layout.h"
#include "common/proc/proc.h"
#include "common/report/event.h"

/*
 * Only the first so many processes of a job are named, so "cgroup2x status" and
 * "cgroup2x metrics" follow only those. The rest are counted, and can be
 * killed.
 */
#define ESCAPES_NAMED 8

struct escape {
	pid_t pid;
	uint64_t start_ticks; /* differs in a later process with this pid */
	char name[PROC_NAME_SIZE];
	char cgroup[256]; /* has been through text_clean() */
};

struct escapes {
	size_t count; /* this can be more than ESCAPES_NAMED */
	struct escape named[ESCAPES_NAMED];
};

/*
 * Whether the user has any process in the user's slice or in atd's service.
 * This does not block.
 */
bool escapes_are_possible(const struct layout *layout, uid_t uid);

/*
 * Add the job's escaped processes to escapes, which should start from {0}.
 * Reading the environment of a stuck process can block, so call this in a child
 * process.
 */
void escapes_find(const struct layout *layout, const struct event_source *job,
		  struct escapes *escapes);

/*
 * Search again, and send SIGKILL to all that is found. That is done at most
 * ESCAPE_SEARCHES times, so processes that keep forking can survive. This can
 * block too.
 */
void escapes_kill(const struct layout *layout, const struct event_source *job);

#endif
