/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to do about a step that opens round after round of OOM kills. */
#ifndef CGROUP2X_TASK_STORM_RULE_H
#define CGROUP2X_TASK_STORM_RULE_H

#include <stdbool.h>
#include <stdint.h>

#include "common/settings/settings.h"

#define STORM_HISTORY (2 * STORM_ROUNDS_MAX + 1)

struct storm_rule {
	enum storm_action action;
	uint32_t rounds; /* allowed within the window; 0 is off */
	int64_t window_ms;
	bool has_terminal;
};

struct cpu_time {
	uint64_t user_us;
	uint64_t kernel_us;
};

/* A step's running totals when a round opens. */
struct storm_sample {
	int64_t real_ms;
	/* A clock that stands still while the step is suspended, or holds a
	 * retry. */
	int64_t active_ms;
	struct cpu_time cpu;
};

/* Start from {0}. */
struct storm {
	struct storm_sample last;
	uint64_t savings_us; /* work that has not yet paid for a round */
	/* The times of the latest rounds that count, on both clocks. */
	uint64_t total;
	int64_t real_ms[STORM_HISTORY];
	int64_t active_ms[STORM_HISTORY];
};

struct storm_verdict {
	uint32_t rounds; /* that count within the window, this one included */
	bool is_storm;
	bool end;
	int64_t pause_ms;
};

/* Whether work between kills makes any difference under this rule. */
bool storm_heeds_work(const struct storm_rule *rule);

/*
 * A retry most often comes just after the kill, so the scans start close. A
 * hold does not relax them at once, since a pool has another worker to replace.
 */
int64_t storm_scan_interval_ms(int64_t since_kill_ms, int64_t slowest_ms,
			       bool is_holding, int64_t cost_us);

/* The longest pause of backoff or escalate. */
int64_t storm_longest_pause_ms(const struct storm_rule *rule);

/*
 * Not after SIGKILL, since on v1 what is frozen does not die, nor within the
 * grace that a step has to act on a signal. signalled_ms is 0 without one.
 */
bool storm_may_pause(bool killed, int64_t signalled_ms, int64_t grace_ms,
		     int64_t now_ms);

/*
 * Count a round. The window is measured on the active clock, except by the
 * throttle, whose pauses would otherwise never bring the rate down.
 */
struct storm_verdict storm_add_round(struct storm *storm,
				     const struct storm_rule *rule,
				     const struct storm_sample *now);

#endif
