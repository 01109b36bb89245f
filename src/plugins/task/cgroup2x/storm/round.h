/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether an OOM kill opens a round. Counters name no victim, so a round has
 * members, the processes that existed when it opened, and a kill belongs to
 * it if a member has gone at about the same time.
 */
#ifndef CGROUP2X_TASK_STORM_ROUND_H
#define CGROUP2X_TASK_STORM_ROUND_H

#include <stdbool.h>
#include <stdint.h>

#include "common/cgroup/stepcg.h"

/*
 * Whether a process existed when a kill happened that was seen at seen_ms and
 * not yet at unseen_ms. The worker that replaces the victim is often running
 * before the kill is seen, and must not pass for a member.
 */
bool round_admits(int64_t born_ms, int64_t unseen_ms, int64_t seen_ms);

/* Start from {0}. */
struct round_count {
	uint64_t carried;
};

/*
 * Account for one look at the kill counter. gone_before and gone_after are
 * the members newly found gone before and after it was read. The kernel
 * counts a kill before it sends it, so of those that kills does not explain,
 * only the latter can still turn out to be victims.
 */
bool round_add_reading(struct round_count *count, uint64_t kills,
		       uint64_t gone_before, uint64_t gone_after);

/* The processes that belong to the open round. */

/* Returns how many members have gone or, if closely, are about to. */
uint64_t members_drop(struct pidlist *members, const struct stepcg *cg,
		      bool closely);

/*
 * Open a round, for a kill that was seen at seen_ms and not yet at unseen_ms.
 * Present members stay unexamined, so call members_drop() closely first.
 * This can block on a process that is stuck in exec.
 */
void members_enrol(struct pidlist *members, const struct stepcg *cg,
		   int64_t unseen_ms, int64_t seen_ms);

#endif
