/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Evidence: what is known about the threads of a step that have survived
 * SIGKILL. Threads that wait in the same way form one group. Nothing in this
 * folder sends a signal to a step or changes it.
 *
 * The evidence is built from these modules:
 *
 *   waitpoint     reads a thread's kernel stack, system call and file
 *   cause         judges from the stack what the thread waits for
 *   hung_mounts   works out which mount that is, and which do not answer
 *
 * record.h then turns the evidence into JSON, and words.h into text.
 *
 * Reading a stuck thread's stack or memory can block for ever. So those reads
 * are done in a forked child, and whatever the child has not reached in time is
 * left out.
 */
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

/*
 * Threads with the same state, uid, wchan, stack and mount. The fields from tid
 * on describe the first thread of the group.
 */
struct evidence_group {
	size_t threads;
	size_t pid_count;
	pid_t pids[EVIDENCE_PIDS]; /* the group's first few processes */
	pid_t tid;
	struct proc_status status; /* name is the process's, not the thread's */
	char wchan[64];
	struct waitpoint point;
	struct stack_reading reading;
	struct mount_finding finding;
	enum cause cause;
};

struct evidence {
	size_t processes;
	size_t threads; /* includes threads that did not fit in any group */
	size_t group_count;
	struct evidence_group groups[EVIDENCE_GROUPS]; /* most telling first */
	struct silent_mounts silent;
};

/*
 * Collect evidence on the threads in tids, which comes from survivors_list().
 * This waits for the child for at most budget_ms. The threads' states are read,
 * and unlisted threads are searched for, before that time starts. Fails only
 * for lack of memory.
 *
 * Without a child, the evidence has only each thread's state and wchan. There
 * is no child if too many earlier ones are stuck, if the fork fails, or if the
 * budget is 0. A budget of 0 also skips the search for unlisted threads.
 */
int evidence_collect(const struct stepcg *cg, const struct pidlist *tids,
		     int64_t budget_ms, struct evidence *evidence);

/*
 * The janitor cannot wait for a child, so it takes the same steps one by one.
 * It creates a "look", runs evidence_read() on that in a child, and later
 * passes the result to evidence_summarize().
 *
 * A look is a single block of evidence_look_size() bytes with no pointers, so
 * it can be copied to and from a child. evidence_look_create() returns NULL if
 * memory is short. Free a look with free().
 */
struct evidence_look;
struct evidence_look *evidence_look_create(const struct stepcg *cg,
					   const struct pidlist *tids);
size_t evidence_look_size(const struct evidence_look *look);

/* How long the child may take. After that it is stuck, and may be killed. */
int64_t evidence_look_limit_ms(const struct evidence_look *look);

/* Fill in the look that data points to. This can block. Returns 0. */
int evidence_read(void *data);

/*
 * Like evidence_read(), but read only each thread's state and wchan. This
 * cannot block.
 */
int evidence_read_states(void *data);

/*
 * Make the evidence from a look, which may be unfinished. If the child was
 * stopped before it had read all the states, the evidence has no group.
 */
void evidence_summarize(const struct evidence_look *look,
			struct evidence *evidence);

/*
 * Judge the causes again, given that the step's memory has fallen since an
 * earlier look. Only this can give CAUSE_FREEING.
 */
void evidence_note_falling_memory(struct evidence *evidence);

#endif
