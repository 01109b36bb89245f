/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding a step's retry loops, and slowing them. limiter.h defines the words.
 *
 * The parent of a proved loop is frozen in its wait while its next attempt
 * runs. The attempt itself is never stopped. When it ends, it stays a zombie,
 * whose exit status can be read. If it has not failed, the parent is let go at
 * once. If it has, the parent is let go when the gap is over. An attempt that
 * dies very soon can be over before its parent is frozen. From
 * then on the parent is frozen earlier, as soon as it waits for a new child.
 *
 * A scan is retries_look(), then the news of kills to retries_children(), and
 * then retries_act().
 */
#ifndef CGROUP2X_TASK_STORM_RETRIES_H
#define CGROUP2X_TASK_STORM_RETRIES_H

#include "plugins/task/cgroup2x/storm/children.h"
#include "plugins/task/cgroup2x/storm/holder.h"
#include "plugins/task/cgroup2x/storm/rule.h"

struct retries;

struct retries_summary {
	/*
	 * The command of the last loop that was slowed, or "". A loop counts as
	 * slowed once a gap is over, or under Enforce=no once it would have
	 * been given one.
	 */
	char slowed[PROC_NAME_SIZE];
	bool slowed_is_srun; /* true if that loop's kills were in other steps */
	uint32_t slowed_failures; /* its failures in a row */
	/* The most failures in a row of a loop whose kills are this step's. */
	uint32_t most_failures;
	/*
	 * True if a loop has had two failures or doubts. Doubts count only if
	 * there is a holder.
	 */
	bool may_slow_soon;
	/* True if there is a loop, and each loop's parent is in a gap. */
	bool all_are_waiting;
	/* When a loop last had a child start or exit, or its parent let go. */
	int64_t changed_ms;
	int64_t due_ms; /* when the next gap is over, or NEVER_MS */
};

/*
 * Returns 0 or -ENOMEM. If holder is NULL, loops are found but not slowed.
 * known is the sorted list of the processes that were there before the watch.
 * They can be parents, but not attempts.
 */
int retries_create(struct retries **retries, const struct step *step,
		   const struct storm_rule *rule, struct holder *holder,
		   const struct pidlist *known);

/* Accepts NULL. This ends no hold; holder_destroy() does that. */
void retries_destroy(struct retries *retries);

/* The table of children, which the caller tells of victims and other steps. */
struct children *retries_children(struct retries *retries);

/*
 * A descriptor that becomes readable when an attempt or a sleep of a loop
 * exits. It stays so until retries_take_exits() is called. It may be negative.
 */
int retries_exit_fd(const struct retries *retries);
void retries_take_exits(struct retries *retries, int64_t now_ms);

/* List the step's processes, and read the new ones. This can block. */
void retries_look(struct retries *retries, int64_t now_ms);

/*
 * Judge the children that have ended, renew or end the holds, and freeze the
 * parents that are due. The table of children must have been told of every kill
 * before kills_known_ms. A child that went later is left for the next call,
 * unless its exit status shows a success.
 */
void retries_act(struct retries *retries, int64_t kills_known_ms);

/*
 * Call this in place of a scan while the job is too near its limit for one, or
 * is suspended. It renews or ends the holds that can be checked without listing
 * the processes. The other holds are left to run out. An attempt that swaps can
 * stay at the limit for longer than HOLD_LEASE_MS.
 */
void retries_renew(struct retries *retries, int64_t now_ms);

/* The state of all loops, for the reports and for the timing of the scans. */
struct retries_summary retries_summarize(const struct retries *retries);

#endif
