/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rule that tells whether a step is getting nowhere for lack of memory.
 * These functions do no I/O, and change only what they are given.
 *
 * A step is "thrashing" if it spends its time faulting its own memory back in.
 * It is "throttled" if the kernel makes it sleep because it is above
 * memory.high. That has nothing to do with OomStormAction=throttle.
 */
#ifndef CGROUP2X_TASK_THRASH_RULE_H
#define CGROUP2X_TASK_THRASH_RULE_H

#include <stdbool.h>
#include <stdint.h>

/* The running totals of a step at one moment. */
struct thrash_sample {
	int64_t time_ms;
	uint64_t major_faults;
	uint64_t refaults; /* pages read back in soon after their eviction */
	uint64_t user_us; /* CPU time outside the kernel */
	uint64_t stall_us; /* PSI: some task was waiting for memory */
	/* The memory.high that throttles the step at this moment, or 0. */
	uint64_t throttled_at_bytes;
	bool has_refaults; /* false before Linux 5.9 */
	bool has_stall; /* false without PSI */
};

/* The rates between two samples. */
struct thrash_figures {
	int64_t span_ms;
	uint64_t faults_per_second;
	uint64_t user_us_per_fault;
	int stall_percent; /* -1 without PSI */
};

/* The history of a step's samples. Start from {0}. */
struct thrash {
	struct thrash_sample first; /* the last one at which the score was 0 */
	struct thrash_sample last;
	int64_t score_ms; /* time spent thrashing, less a penalty for lulls */
};

/* Work out the rates from one sample to a later one. */
struct thrash_figures thrash_measure(const struct thrash_sample *from,
				     const struct thrash_sample *to);

/*
 * Add the next sample. If the step was thrashing or throttled since the last
 * one, that time is added to the score. Otherwise THRASH_LULL_WEIGHT times as
 * much is taken off. The first sample sets the score to 0. So does one after a
 * gap of over THRASH_GAP_MS, unless the step was throttled throughout. Returns
 * true once the score has reached window_ms.
 */
bool thrash_add_sample(struct thrash *thrash,
		       const struct thrash_sample *sample, int64_t window_ms);

#endif
