/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether an OOM kill opens a new round, and the members of the latest one.
 *
 * A kill opens a round if its victim was started after the latest round opened.
 * But the kill counter names no victim. So a round has members, which are the
 * processes that existed when it opened. A kill belongs to that round if a
 * member has gone at about the same time. A kill that no member accounts for
 * opens a new round.
 */
#ifndef CGROUP2X_TASK_STORM_ROUND_H
#define CGROUP2X_TASK_STORM_ROUND_H

#include <stdbool.h>
#include <stdint.h>

#include "common/cgroup/stepcg.h"

/*
 * Whether a process is a member of the round that a kill opens: whether it was
 * born before that kill. The reading at seen_ms showed the kill, and the one at
 * unseen_ms did not. This is a pure function.
 *
 * The process must be older than the earliest time at which the kill can have
 * happened. The retry that replaces a victim is often running before the kill
 * is seen, and must not pass for a member.
 */
bool round_admits(int64_t born_ms, int64_t unseen_ms, int64_t seen_ms);

/* Start from {0}. */
struct round_count {
	/* How many members have gone whose kill may be in the next reading. */
	uint64_t carried;
};

/*
 * Take one reading of the kill counter, and return whether it opens a round.
 * That is so if there are more new kills than members that have gone. This
 * updates *count, and does no I/O.
 *
 * gone_before and gone_after are the members that were newly found gone just
 * before and just after the counter was read. The kernel counts a kill before
 * its victim dies. A member that had gone before the reading was therefore no
 * victim, unless this reading has its kill. One that went afterwards may be the
 * victim of a kill in the next reading, and is carried over to that.
 */
bool round_add_reading(struct round_count *count, uint64_t kills,
		       uint64_t gone_before, uint64_t gone_after);

/*
 * Drop the members that have left the step, and return how many there were. If
 * closely is true, also read each member's status, and drop those that are
 * dying. closely has no effect once the step has been sent SIGKILL.
 */
uint64_t members_drop(struct pidlist *members, const struct stepcg *cg,
		      bool closely);

/*
 * Add the members of a new round, for a kill that was seen at seen_ms and not
 * yet at unseen_ms. Those that are in the list already stay without a check, so
 * call members_drop() first, with closely set. None is added once the step has
 * been sent SIGKILL. This can block on a process that is stuck in exec.
 */
void members_enrol(struct pidlist *members, const struct stepcg *cg,
		   int64_t unseen_ms, int64_t seen_ms);

#endif
