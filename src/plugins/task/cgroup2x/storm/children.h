/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The processes that a step starts while a storm is watched. Each may be an
 * attempt of its parent's, so this collects what loop.h needs to judge it.
 * Nothing here stops a process, but reading one can block.
 */
#ifndef CGROUP2X_TASK_STORM_CHILDREN_H
#define CGROUP2X_TASK_STORM_CHILDREN_H

#include "common/proc/proc.h"
#include "plugins/task/cgroup2x/storm/command.h"
#include "plugins/task/cgroup2x/storm/loop.h"

/* Enough for a loop with wrappers and a pipeline on each core of a large node.
 */
#define CHILDREN_MAX 2048

struct step_child {
	pid_t pid;
	pid_t own_pid; /* in its own pid namespace */
	pid_t parent;
	pid_t upstream; /* the sibling whose output is its stdin, or 0 */
	int exit_fd; /* a pidfd that the table's user may set, or negative */
	bool is_stopped; /* when its command was last read */
	struct attempt attempt;
	struct command command;
	uint64_t program;
	char name[PROC_NAME_SIZE];
	int64_t born_ms;
	int64_t gone_ms; /* when it was first missing from the list, or 0 */
	int64_t read_due_ms; /* when to read its command again */

	/* These describe the latest victim at or below it, if it has had one.
	 */
	int64_t victim_born_ms;
	char victim_name[PROC_NAME_SIZE];

	/* Only for an srun: the steps that began in its life, and the last. */
	uint32_t steps;
	uint32_t step_id;
};

/* Start from {0}, and add to "listed" the processes that are not new. */
struct children {
	struct pidlist listed; /* the step's processes at the last update */
	int64_t listed_ms;
	uint64_t missed_victims; /* that the kernel log named, and no update saw
				  */
	size_t count;
	struct step_child all[CHILDREN_MAX]; /* oldest first */
};

void children_clear(struct children *children);

/*
 * Take note of who has come and gone. This takes over the list, which is
 * sorted. Returns false if there were too many new processes to follow them
 * all.
 */
bool children_update(struct children *children, struct pidlist *list,
		     int64_t now_ms);

struct step_child *children_find(struct children *children, pid_t pid);

/* The children after this one move up by one place. */
void children_drop(struct children *children, struct step_child *child);

/*
 * Whether this child is what its parent is waiting for, in a wait that may be
 * held. A parent that has started another child since, as in "a & b", is taken
 * to wait for that one. The rest of a pipeline does not count as another child.
 *
 * older, unless NULL, gets the parent's living children from before this one.
 */
bool children_is_awaited(struct children *children,
			 const struct step_child *child, struct pidlist *older);

/* pid is 0 for a victim that the kernel log has not named. */
void children_add_victim(struct children *children, pid_t pid,
			 const char *name);

/* Another step of the job has begun on this node, or has had an OOM kill. */
void children_add_step(struct children *children, uint32_t step_id);
void children_add_killed_step(struct children *children, uint32_t step_id,
			      int64_t now_ms);

#endif
