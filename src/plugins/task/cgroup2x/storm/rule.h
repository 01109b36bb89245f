/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether a step's rounds are a storm, and what OomStormAction makes of that.
 * These functions read no file and no clock. limiter.h defines the words.
 */
#ifndef CGROUP2X_TASK_STORM_RULE_H
#define CGROUP2X_TASK_STORM_RULE_H

#include <stdbool.h>
#include <stdint.h>

#include "common/settings/settings.h"

/* The action "escalate" has to count up to 2 * OomStormRounds + 1 rounds. */
#define STORM_HISTORY (2 * STORM_ROUNDS_MAX + 1)

struct storm_rule {
	enum storm_action action;
	uint32_t rounds; /* OomStormRounds; 0 turns the limiter off */
	int64_t window_ms; /* OomStormWindow */
	bool has_terminal;
};

struct cpu_time {
	uint64_t user_us;
	uint64_t kernel_us;
};

/* A step's running totals when a round opens. */
struct storm_sample {
	int64_t real_ms;
	/* real_ms, less the time that the step was suspended or delayed. */
	int64_t active_ms;
	struct cpu_time cpu;
	/* The most failures in a row of any retry loop, before this kill. */
	uint32_t loop_failures;
};

/* A ring with the times of the latest rounds. */
struct round_times {
	uint64_t total; /* how many rounds there have ever been */
	int64_t times_ms[STORM_HISTORY];
};

/* The history of a step's rounds. Start from {0}. */
struct storm {
	struct round_times all;
	/* Only escalate uses the rest. */
	struct round_times unpaid; /* the rounds that work has not paid for */
	struct cpu_time cpu; /* at the last round */
	uint64_t savings_us; /* work that has not yet paid for a round */
};

struct storm_verdict {
	/*
	 * The rounds within the window, this one included, up to STORM_HISTORY.
	 */
	uint32_t rounds;
	bool is_storm;
	bool end; /* the action calls for the end of the step */
	int64_t pause_ms; /* under throttle, how long to hold new processes */
};

/* Whether this rule slows retry loops. */
bool storm_slows_loops(const struct storm_rule *rule);

/* Whether so many rounds within the window are reason to start the watch. */
bool storm_needs_watch(const struct storm_rule *rule, uint32_t rounds);

/*
 * The time until the next scan. A retry most often follows a kill or an exit at
 * once. The interval is therefore shortest just after such a change, and grows
 * with since_change_ms. It is longer while all parents are waiting out a gap,
 * and after a costly scan. cost_us is the CPU time that the last scan took.
 */
int64_t storm_scan_interval_ms(int64_t since_change_ms, bool all_are_waiting,
			       int64_t cost_us);

/* The longest gap between the attempts of a retry loop. */
int64_t storm_longest_gap_ms(const struct storm_rule *rule);

/*
 * Whether anything may be held at now_ms. Nothing is held after SIGKILL, since
 * on v1 a frozen process does not die. Nor is anything held for grace_ms after
 * another signal, so that the step can act on it. signalled_ms is the time of
 * the latest signal, or 0.
 */
bool storm_may_pause(bool killed, int64_t signalled_ms, int64_t grace_ms,
		     int64_t now_ms);

/*
 * Count a round, and give the verdict. The window is measured in active_ms, so
 * that a storm which is being slowed still counts as one. Under throttle it is
 * measured in real_ms, or the pauses would never bring the rate down.
 */
struct storm_verdict storm_add_round(struct storm *storm,
				     const struct storm_rule *rule,
				     const struct storm_sample *now);

#endif
