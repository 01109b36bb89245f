/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Intervals that double, for repeated kills, calls and polls. */
#include "common/util/backoff.h"

#include "common/util/base.h"

int64_t backoff_interval_ms(int64_t first_ms, int64_t cap_ms, uint32_t attempt)
{
	int64_t interval_ms = first_ms;

	for (; attempt && interval_ms < cap_ms; attempt--)
		interval_ms *= 2;
	return MIN(interval_ms, cap_ms);
}

int64_t backoff_jitter_ms(int64_t interval_ms, uint32_t random)
{
	return interval_ms - random % (interval_ms / 4 + 1);
}
