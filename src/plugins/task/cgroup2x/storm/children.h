/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The table of the processes that a step starts during a watch. Each child may
 * be an attempt, so the table collects the facts that loop.h needs to judge it:
 * its command, how long it ran, whether its parent waited for it, and what ties
 * it to an OOM kill.
 *
 * A child stays in the table after its exit, until retries.c has judged and
 * dropped it. A child that runs for ATTEMPT_LONG_MS is judged and dropped while
 * it is still alive. Nothing here stops a process, but reading one can block.
 */
#ifndef CGROUP2X_TASK_STORM_CHILDREN_H
#define CGROUP2X_TASK_STORM_CHILDREN_H

#include "common/proc/proc.h"
#include "plugins/task/cgroup2x/storm/command.h"
#include "plugins/task/cgroup2x/storm/loop.h"

/*
 * The size of the table. It is enough for a loop with wrappers and a pipeline
 * on each core of a large node.
 */
#define CHILDREN_MAX 2048

struct step_child {
	pid_t pid;
	pid_t own_pid; /* in its own pid namespace */
	pid_t parent;
	pid_t upstream; /* the sibling whose output is its stdin, or 0 */
	int exit_fd; /* a pidfd that retries.c may open, or negative */
	/* True if it was stopped when its command was last read. */
	bool is_stopped;
	struct attempt attempt;
	struct command command;
	uint64_t program; /* what command_program() last gave */
	char name[PROC_NAME_SIZE];
	int64_t born_ms;
	int64_t gone_ms; /* when it was first missing from the list, or 0 */
	int64_t read_due_ms; /* when to read its command again */

	/* The latest victim, if the child or a descendant has been one. */
	int64_t victim_born_ms;
	char victim_name[PROC_NAME_SIZE];

	/*
	 * Only for an srun: how many steps may be its own, and the id of the
	 * latest. A step is known to be this srun's only if steps is 1.
	 */
	uint32_t steps;
	uint32_t step_id;
};

/*
 * Start from {0}, and add to "listed" the processes that are there before the
 * watch. That list must be sorted.
 */
struct children {
	struct pidlist listed; /* the step's processes at the last update */
	int64_t listed_ms;
	/* How many victims the kernel log has named that no update saw. */
	uint64_t missed_victims;
	size_t count;
	struct step_child all[CHILDREN_MAX]; /* oldest first */
};

/* Free all that the table holds. */
void children_clear(struct children *children);

/*
 * Bring the table up to date from a sorted list of the step's processes, and
 * read the children that are due. This takes over the list, and leaves *list
 * empty. Returns false if the table had no room for all the new processes.
 */
bool children_update(struct children *children, struct pidlist *list,
		     int64_t now_ms);

/* The youngest child with this pid, or NULL. */
struct step_child *children_find(struct children *children, pid_t pid);

/*
 * Remove a child. Those after it move up by one place, so pointers to them
 * become wrong.
 */
void children_drop(struct children *children, struct step_child *child);

/*
 * Whether the child's parent is waiting for this child, and may be held. A
 * parent that has started another child since, as in "a & b", is taken to wait
 * for that later one. The rest of a pipeline does not count as another child.
 *
 * Unless older is NULL, the parent's living children from before this one are
 * added to it.
 */
bool children_is_awaited(struct children *children,
			 const struct step_child *child, struct pidlist *older);

/*
 * Tie an OOM kill to its victim and to the victim's ancestors. pid is 0 for a
 * victim that the kernel log has not named. Such a kill, like that of a process
 * which no update saw, is tied to every child that has no kill yet.
 */
void children_add_victim(struct children *children, pid_t pid,
			 const char *name);

/* Another step of the job has begun on this node. Tie it to an srun. */
void children_add_step(struct children *children, uint32_t step_id);

/*
 * Another step has had an OOM kill. Tie that kill to the step's srun and to the
 * srun's ancestors, if the srun is known.
 */
void children_add_killed_step(struct children *children, uint32_t step_id,
			      int64_t now_ms);

#endif
