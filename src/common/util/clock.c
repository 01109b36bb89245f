/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading clocks, and sleeping. */
#include "common/util/clock.h"

#include <limits.h>
#include <poll.h>
#include <time.h>

#include "common/util/base.h"

static int64_t read_ms(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

int64_t clock_now_ms(void)
{
	return read_ms(CLOCK_MONOTONIC);
}

int64_t clock_wall_ms(void)
{
	return read_ms(CLOCK_REALTIME);
}

int64_t clock_from_boot_ms(int64_t boot_ms)
{
	return boot_ms - (read_ms(CLOCK_BOOTTIME) - clock_now_ms());
}

uint32_t clock_noise(void)
{
	struct timespec now = { 0 };

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint32_t)now.tv_nsec;
}

static int poll_span(int64_t span_ms)
{
	if (span_ms < 0)
		return 0;
	return (int)MIN(span_ms, INT_MAX);
}

int clock_timeout_ms(int64_t until_ms)
{
	return until_ms == NEVER_MS ? -1 : poll_span(until_ms - clock_now_ms());
}

void clock_sleep_ms(int64_t span_ms)
{
	poll(NULL, 0, poll_span(span_ms));
}

int64_t clock_cpu_us(void)
{
	struct timespec spent = { 0 };

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
	return spent.tv_sec * SECOND_MS * 1000 + spent.tv_nsec / 1000;
}
