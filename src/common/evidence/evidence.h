/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is known of threads that will not die, with the alike in one group. */
#ifndef CGROUP2X_EVIDENCE_EVIDENCE_H
#define CGROUP2X_EVIDENCE_EVIDENCE_H

#include "common/cgroup/empty.h"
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
	size_t group_count;
	struct evidence_group groups[EVIDENCE_GROUPS]; /* most telling first */
	struct silent_mounts silent;
};

/*
 * Look at these threads of a step. Stacks, system calls and mounts are read in
 * a child, for at most budget_ms; a thread that is not reached goes without
 * them. With no budget, UNLISTED_THREADS is not searched for.
 */
int evidence_collect(const struct stepcg *cg, const struct pidlist *tids,
		     int64_t budget_ms, struct evidence *evidence);

/*
 * The same in parts, for a caller that cannot wait. A look is one block of
 * memory with no pointers to the heap, so a forked child can fill it in. Free
 * it with free().
 */
struct evidence_look;
struct evidence_look *evidence_look_create(const struct stepcg *cg,
					   const struct pidlist *tids);
size_t evidence_look_size(const struct evidence_look *look);

/* After this long, the child is stuck and may be stopped. */
int64_t evidence_look_limit_ms(const struct evidence_look *look);

/* The child's work on a look. The second one reads nothing that can block. */
int evidence_read(void *data);
int evidence_read_states(void *data);

/* Of a look that was stopped too early, the evidence has no group. */
void evidence_summarize(const struct evidence_look *look,
			struct evidence *evidence);

/* Judge the causes again, knowing that the step's memory has fallen. */
void evidence_note_falling_memory(struct evidence *evidence);

#endif
