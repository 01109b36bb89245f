/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The pace of what is repeated: kills, calls and log lines. */
#ifndef CGROUP2X_POLICY_BACKOFF_H
#define CGROUP2X_POLICY_BACKOFF_H

#include <stdint.h>
#include <stdbool.h>

#include "common/thresholds.h"

/* Interval number attempt, counted from 0. */
int64_t backoff_interval_ms(int64_t first_ms, int64_t cap_ms, uint32_t attempt);

/* When the kill after number attempt is due; never later than the deadline. */
int64_t backoff_next_kill_ms(int64_t now_ms, int64_t deadline_ms,
			     uint32_t attempt);

/* Between 75% and 100% of the interval, so that nodes fall out of step. */
int64_t backoff_jitter_ms(int64_t interval_ms, uint32_t random);

struct ratelimit {
	int64_t paid_until_ms;
};

/* The earliest time at which ratelimit_take() succeeds. */
int64_t ratelimit_ready_ms(const struct ratelimit *limit);

/* Allows a burst, and after that one line an interval. */
bool ratelimit_take(struct ratelimit *limit, int64_t now_ms);

/*
 * How long a node of a step waits before it tells the controller what all of
 * them may have to tell, so that most find it told.
 */
int64_t backoff_turn_ms(uint32_t node_index, uint32_t nodes);

#endif
