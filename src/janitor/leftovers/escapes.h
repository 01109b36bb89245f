/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Processes that came from a job and live outside its cgroups: in its user's
 * systemd, where rootless containers go too, or under atd.
 *
 * One is the job's if it is the user's and has the job's id and this node's
 * name in its environment, or if it descends from such a one and names no other
 * job. One in a login's session never is.
 */
#ifndef CGROUP2X_JANITOR_LEFTOVERS_ESCAPES_H
#define CGROUP2X_JANITOR_LEFTOVERS_ESCAPES_H

#include "common/cgroup/layout.h"
#include "common/proc/proc.h"
#include "common/report/event.h"

#define ESCAPES_NAMED 8

struct escape {
	pid_t pid;
	uint64_t start_ticks;
	char name[PROC_NAME_SIZE];
	char cgroup[256]; /* through text_clean() */
};

struct escapes {
	size_t count;
	struct escape named[ESCAPES_NAMED];
};

/* Whether the user has any process in those places. Does not block. */
bool escapes_are_possible(const struct layout *layout, uid_t uid);

/* A process that is stuck makes these block. Start escapes from {0}. */
void escapes_find(const struct layout *layout, const struct event_source *job,
		  struct escapes *escapes);
void escapes_kill(const struct layout *layout, const struct event_source *job);

#endif
