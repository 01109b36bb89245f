/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is known of threads that will not die, with the alike in one group. */
#ifndef CGROUP2X_PROC_EVIDENCE_H
#define CGROUP2X_PROC_EVIDENCE_H

#include "common/policy/cause.h"
#include "common/proc/proc.h"
#include "common/proc/waitpoint.h"
#include "common/util/pidlist.h"
#include "common/util/text.h"
#include "common/util/event.h"

#define EVIDENCE_GROUPS 8
#define EVIDENCE_PIDS 8

/* The fields that name one thread are those of the group's first. */
struct evidence_group {
	size_t threads;
	size_t pid_count;
	pid_t pids[EVIDENCE_PIDS]; /* the first few processes */
	pid_t tid;
	struct proc_status status;
	char wchan[64];
	struct waitpoint point;
	enum cause cause;
};

struct evidence {
	size_t processes;
	size_t threads;
	size_t ungrouped; /* threads for which no group was left */
	size_t group_count;
	struct evidence_group groups[EVIDENCE_GROUPS]; /* most telling first */
};

/*
 * Look at these threads. Stacks and system calls are read on another thread
 * for at most budget_ms; a thread that is not reached goes without them.
 */
int evidence_collect(const struct pidlist *tids, int64_t budget_ms,
		     struct evidence *evidence);

/* "pid 42 (dd), state D in fuse_flush": no arguments and no paths. */
void evidence_add_summary(struct text *text,
			  const struct evidence_group *group);

/* Everything about a group but its stack. */
void evidence_add_details(struct text *text,
			  const struct evidence_group *group);

/* Add the fields "processes", "threads" and "stuck" to an object. */
void evidence_to_json(const struct evidence *evidence,
		      struct json_object *object);

#endif
