/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Time, in milliseconds. */
#ifndef CGROUP2X_UTIL_CLOCK_H
#define CGROUP2X_UTIL_CLOCK_H

#include <stdint.h>

#define SECOND_MS INT64_C(1000)
#define NEVER_MS INT64_MAX

/* The monotonic clock, which all processes of a node share. */
int64_t clock_now_ms(void);

/* The CPU time of this thread. */
int64_t clock_cpu_us(void);

/* Time since the epoch. For records only, never for a deadline. */
int64_t clock_wall_ms(void);

/* Put a time on the boot clock, as /proc gives it, on the monotonic clock. */
int64_t clock_from_boot_ms(int64_t boot_ms);

/* The poll(2) time-out that ends at until_ms, which may be NEVER_MS. */
int clock_timeout_ms(int64_t until_ms);

/* A number that differs from node to node, for jitter. */
uint32_t clock_noise(void);

/* May return early, on a signal. */
void clock_sleep_ms(int64_t span_ms);

#endif
