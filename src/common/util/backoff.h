/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Intervals that double, for repeated kills, calls and polls. */
#ifndef CGROUP2X_UTIL_BACKOFF_H
#define CGROUP2X_UTIL_BACKOFF_H

#include <stdbool.h>
#include <stdint.h>

/*
 * first_ms for attempt 0, and twice as much for each later attempt, up to
 * cap_ms.
 */
int64_t backoff_interval_ms(int64_t first_ms, int64_t cap_ms, uint32_t attempt);

/*
 * Between 75% and 100% of the interval. The argument "random" picks the value.
 * This keeps many nodes from all repeating a call at the same moment.
 */
int64_t backoff_jitter_ms(int64_t interval_ms, uint32_t random);

#endif
