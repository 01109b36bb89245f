/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cmocka, and the few idioms that every unit test uses. */
#ifndef CGROUP2X_UNIT_H
#define CGROUP2X_UNIT_H

/* cmocka.h wants these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <time.h>

/* cmocka 2.0 deprecates assert_in_range(), and 1.1 lacks its successors. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "common/util/base.h"
#include "common/util/clock.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Only a test that fails waits this long. */
#define PATIENCE_MS 20000

#define AWAIT(condition)                                                   \
	for (int naps = 0; !(condition); naps++) {                         \
		if (naps == PATIENCE_MS)                                   \
			fail_msg("never came true: %s", #condition);       \
		nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL); \
	}

#define assert_contains(text, part)                                      \
	do {                                                             \
		if (!strstr((text), (part)))                             \
			fail_msg("no \"%s\" in \"%s\"", (part), (text)); \
	} while (0)

/* Property tests run once for each seed from 1 to this. */
#define SEEDS 300

/* A number from least to most; the same series on every machine. */
static inline int64_t draw(uint64_t *seed, int64_t least, int64_t most)
{
	*seed = *seed * UINT64_C(6364136223846793005) + 1;
	*seed ^= *seed >> 29;
	return least + (int64_t)((*seed >> 16) % (uint64_t)(most - least + 1));
}

#endif
