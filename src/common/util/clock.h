/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Clocks. Throughout the source, a time such as now_ms or until_ms is on the
 * monotonic clock, unless its name or its comment says otherwise.
 */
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

/*
 * Convert a time since boot, as /proc gives it, to the monotonic clock. The two
 * differ by the time for which the machine was suspended.
 */
int64_t clock_from_boot_ms(int64_t boot_ms);

/* The timeout for poll(2) that ends at until_ms. NEVER_MS gives -1. */
int clock_timeout_ms(int64_t until_ms);

/* A number that differs from node to node, for jitter. */
uint32_t clock_noise(void);

/* Sleep for span_ms, if that is positive. A signal can end the sleep early. */
void clock_sleep_ms(int64_t span_ms);

#endif
