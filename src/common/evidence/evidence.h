/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is known of threads that will not die, with the alike in one group. */
#ifndef CGROUP2X_EVIDENCE_EVIDENCE_H
#define CGROUP2X_EVIDENCE_EVIDENCE_H

#include "common/evidence/cause.h"
#include "common/evidence/hung_mounts.h"
#include "common/evidence/waitpoint.h"
#include "common/proc/proc.h"
#include "common/util/pidlist.h"
#include "common/util/text.h"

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
	struct stack_reading reading;
	struct mount_finding finding;
	enum cause cause;
};

struct evidence {
	size_t processes;
	size_t threads;
	size_t ungrouped; /* threads for which no group was left */
	size_t group_count;
	struct evidence_group groups[EVIDENCE_GROUPS]; /* most telling first */
	struct silent_mounts silent;
};

/*
 * Look at these threads. Stacks, system calls and mounts are read in a child,
 * for at most budget_ms; a thread that is not reached goes without them.
 */
int evidence_collect(const struct pidlist *tids, int64_t budget_ms,
		     struct evidence *evidence);

/* Judge the causes again, knowing that the step's memory has fallen. */
void evidence_note_falling_memory(struct evidence *evidence);

#endif
