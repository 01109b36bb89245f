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
	/* This clock stands still while the step is suspended, or is held. */
	int64_t active_ms;
	struct cpu_time cpu;
	uint32_t
		loop_failures; /* of its longest retry loop, before this kill */
};

/* The times of the latest rounds. */
struct round_times {
	uint64_t total;
	int64_t times_ms[STORM_HISTORY];
};

/* Start from {0}. */
struct storm {
	struct round_times all;
	/* Only escalate uses the rest. */
	struct round_times unpaid;
	struct cpu_time cpu; /* at the last round */
	uint64_t savings_us; /* work that has not yet paid for a round */
};

struct storm_verdict {
	uint32_t rounds; /* within the window, this one included */
	bool is_storm;
	bool end;
	int64_t pause_ms; /* for throttle to keep its rate */
};

/* Whether this rule slows retry loops. */
bool storm_slows_loops(const struct storm_rule *rule);

/* Whether so many rounds are reason enough to watch the step's processes. */
bool storm_needs_watch(const struct storm_rule *rule, uint32_t rounds);

/*
 * A retry most often follows a kill or an exit at once, so the scans start
 * close after such a change. cost_us is the CPU time that the last scan took.
 */
int64_t storm_scan_interval_ms(int64_t since_change_ms, bool all_are_waiting,
			       int64_t cost_us);

/* The longest gap between the attempts of a retry loop. */
int64_t storm_longest_gap_ms(const struct storm_rule *rule);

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
