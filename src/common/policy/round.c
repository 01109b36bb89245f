/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether an OOM kill opens a round. */
#include "common/policy/round.h"

#include "common/util/base.h"

/* The longest that a kill goes unseen. */
#define NOTICE_MS 600
/* /proc rounds a start time down to this. */
#define TICK_MS 10

bool round_admits(int64_t born_ms, int64_t unseen_ms, int64_t seen_ms)
{
	return born_ms + TICK_MS <= MAX(unseen_ms, seen_ms - NOTICE_MS);
}

bool round_opens(struct round_tally *tally, uint64_t kills,
		 uint64_t gone_before, uint64_t gone_after)
{
	uint64_t gone = tally->carried + gone_before + gone_after;

	tally->carried = MIN(gone_after, growth(kills, gone));
	return kills > gone;
}
