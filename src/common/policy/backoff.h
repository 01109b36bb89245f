/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Intervals that double up to a cap. */
#ifndef CGROUP2X_POLICY_BACKOFF_H
#define CGROUP2X_POLICY_BACKOFF_H

#include <stdint.h>

/* The pace of repeated kills. */
#define KILL_FIRST_INTERVAL_MS 125
#define KILL_INTERVAL_CAP_MS 32000

/* Interval number attempt, counted from 0. */
int64_t backoff_interval_ms(int64_t first_ms, int64_t cap_ms, uint32_t attempt);

/* When the kill after number attempt is due; never later than the deadline. */
int64_t backoff_next_kill_ms(int64_t now_ms, int64_t deadline_ms,
			     uint32_t attempt);

/* Between 75% and 100% of the interval, so that nodes fall out of step. */
int64_t backoff_jitter_ms(int64_t interval_ms, uint32_t random);

#endif
