/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How often a step may add a line to a log. */
#include "common/policy/ratelimit.h"

#include "common/util/base.h"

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
