/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The pace of what is repeated: kills, calls and polls. */
#ifndef CGROUP2X_UTIL_BACKOFF_H
#define CGROUP2X_UTIL_BACKOFF_H

#include <stdbool.h>
#include <stdint.h>

/* Interval number attempt, counted from 0. */
int64_t backoff_interval_ms(int64_t first_ms, int64_t cap_ms, uint32_t attempt);

/* Between 75% and 100% of the interval, so that nodes fall out of step. */
int64_t backoff_jitter_ms(int64_t interval_ms, uint32_t random);

#endif
