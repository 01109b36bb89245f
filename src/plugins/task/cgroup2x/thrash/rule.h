/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a step spends its time faulting its memory back in, or throttled. */
#ifndef CGROUP2X_TASK_THRASH_RULE_H
#define CGROUP2X_TASK_THRASH_RULE_H

#include <stdbool.h>
#include <stdint.h>

/* Running totals of a step. */
struct thrash_sample {
	int64_t time_ms;
	uint64_t major_faults;
	uint64_t refaults; /* pages read back in soon after their eviction */
	uint64_t user_us; /* CPU time outside the kernel */
	uint64_t stall_us; /* PSI: some task was waiting for memory */
	uint64_t throttled_at_bytes; /* no total: see memory_throttled_at() */
	bool has_refaults;
	bool has_stall;
};

struct thrash_figures {
	int64_t span_ms;
	uint64_t faults_per_second;
	uint64_t user_us_per_fault;
	int stall_percent; /* -1 without PSI */
};

/* Start from {0}. */
struct thrash {
	struct thrash_sample first; /* of the present spell */
	struct thrash_sample last;
	int64_t score_ms;
};

struct thrash_figures thrash_measure(const struct thrash_sample *from,
				     const struct thrash_sample *to);

/*
 * Take the next sample. True once the step has been thrashing for window_ms;
 * short lulls delay that, and long ones start the count again.
 */
bool thrash_add_sample(struct thrash *thrash,
		       const struct thrash_sample *sample, int64_t window_ms);

#endif
