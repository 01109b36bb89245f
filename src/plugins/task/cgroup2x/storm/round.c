/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether an OOM kill opens a round. */
#include "plugins/task/cgroup2x/storm/round.h"

#include "common/util/base.h"
#include "common/thresholds.h"

bool round_admits(int64_t born_ms, int64_t unseen_ms, int64_t seen_ms)
{
	return born_ms + PROC_TICK_MS <=
	       MAX(unseen_ms, seen_ms - KILL_UNSEEN_MS);
}

bool round_add_reading(struct round_count *count, uint64_t kills,
		       uint64_t gone_before, uint64_t gone_after)
{
	uint64_t gone = count->carried + gone_before + gone_after;

	count->carried = MIN(gone_after, growth(kills, gone));
	return kills > gone;
}
