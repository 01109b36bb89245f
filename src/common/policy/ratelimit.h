/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How often a step may add a line to a log. Start from {0}. */
#ifndef CGROUP2X_POLICY_RATELIMIT_H
#define CGROUP2X_POLICY_RATELIMIT_H

#include <stdbool.h>
#include <stdint.h>

#define RATELIMIT_BURST 10
#define RATELIMIT_INTERVAL_MS INT64_C(10000)

struct ratelimit {
	int64_t paid_until_ms;
};

/* The earliest time at which ratelimit_take() succeeds. */
int64_t ratelimit_ready_ms(const struct ratelimit *limit);

/* Allows a burst, and after that one line an interval. */
bool ratelimit_take(struct ratelimit *limit, int64_t now_ms);

#endif
