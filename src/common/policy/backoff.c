/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The pace of what is repeated: kills, calls and log lines. */
#include "common/policy/backoff.h"

#include "common/util/base.h"

int64_t backoff_interval_ms(int64_t first_ms, int64_t cap_ms, uint32_t attempt)
{
	int64_t interval_ms = first_ms;

	for (; attempt && interval_ms < cap_ms; attempt--)
		interval_ms *= 2;
	return MIN(interval_ms, cap_ms);
}

int64_t backoff_next_kill_ms(int64_t now_ms, int64_t deadline_ms,
			     uint32_t attempt)
{
	int64_t interval_ms = backoff_interval_ms(
		KILL_FIRST_INTERVAL_MS, KILL_INTERVAL_CAP_MS, attempt);

	return MIN(now_ms + interval_ms, deadline_ms);
}

int64_t backoff_jitter_ms(int64_t interval_ms, uint32_t random)
{
	return interval_ms - random % (interval_ms / 4 + 1);
}

int64_t ratelimit_ready_ms(const struct ratelimit *limit)
{
	return limit->paid_until_ms -
	       (RATELIMIT_BURST - 1) * RATELIMIT_INTERVAL_MS;
}

bool ratelimit_take(struct ratelimit *limit, int64_t now_ms)
{
	if (now_ms < ratelimit_ready_ms(limit))
		return false;
	limit->paid_until_ms =
		MAX(limit->paid_until_ms, now_ms) + RATELIMIT_INTERVAL_MS;
	return true;
}

int64_t backoff_turn_ms(uint32_t node_index, uint32_t nodes)
{
	if (!node_index || node_index >= nodes)
		return 0;
	return TURN_FIRST_MS + (TURN_LAST_MS - TURN_FIRST_MS) *
				       (int64_t)(node_index - 1) / (nodes - 1);
}
