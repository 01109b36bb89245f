/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding a step's retry loops, and slowing them. The parent of a proved loop
 * is frozen in its wait while its next attempt runs. If that attempt fails too,
 * it stays a zombie, and the parent is let go only when the gap is over.
 */
#ifndef CGROUP2X_TASK_STORM_RETRIES_H
#define CGROUP2X_TASK_STORM_RETRIES_H

#include "plugins/task/cgroup2x/storm/children.h"
#include "plugins/task/cgroup2x/storm/holder.h"
#include "plugins/task/cgroup2x/storm/rule.h"

struct retries;

struct retries_summary {
	/* The command of a loop that has been slowed, or would have; or "". */
	char slowed[PROC_NAME_SIZE];
	bool slowed_is_srun;
	uint32_t slowed_failures;
	/* The most failures in a row of a loop whose kills are this step's. */
	uint32_t most_failures;
	bool may_slow_soon; /* a loop is on the way to its first wait */
	bool all_are_waiting; /* so that nothing is about to happen */
	int64_t changed_ms; /* when a loop's parent last had reason to fork */
	int64_t due_ms; /* when the next wait is over, or NEVER_MS */
};

/*
 * With no holder, loops are only found. The processes in known were there
 * before the storm, and are nobody's attempts.
 */
int retries_create(struct retries **retries, const struct step *step,
		   const struct storm_rule *rule, struct holder *holder,
		   const struct pidlist *known);

/* Accepts NULL. What is held is for the holder to let go. */
void retries_destroy(struct retries *retries);

/* To tell it of victims and of other steps. */
struct children *retries_children(struct retries *retries);

/* Readable once a child of a loop's parent has exited, until the next call. */
int retries_exit_fd(const struct retries *retries);
void retries_take_exits(struct retries *retries, int64_t now_ms);

/* List the step's processes, and read the new ones. This can block. */
void retries_look(struct retries *retries, int64_t now_ms);

/*
 * Judge the children that have ended, and freeze or let go of their parents.
 * Every kill from before kills_known_ms has been told to the children, so only
 * a child that had gone by then is judged.
 */
void retries_act(struct retries *retries, int64_t kills_known_ms);

/*
 * In place of those two, while the job is too near its limit for a look. This
 * keeps the holds that need no look. An attempt that swaps can stay at the
 * limit for long.
 */
void retries_renew(struct retries *retries, int64_t now_ms);

struct retries_summary retries_summarize(const struct retries *retries);

#endif
