/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to do about a step that opens round after round of OOM kills. */
#ifndef CGROUP2X_POLICY_STORM_H
#define CGROUP2X_POLICY_STORM_H

#include <stdbool.h>
#include <stdint.h>

#define STORM_ROUNDS_MAX 100
#define STORM_HISTORY (2 * STORM_ROUNDS_MAX + 1)

enum storm_action {
	STORM_ESCALATE,
	STORM_THROTTLE,
	STORM_KILL,
	STORM_WARN,
};

struct storm_rule {
	enum storm_action action;
	uint32_t rounds; /* allowed within the window; 0 is off */
	int64_t window_ms;
};

/* The times of the latest rounds, on both clocks. Start from {0}. */
struct storm {
	uint64_t total;
	int64_t real_ms[STORM_HISTORY];
	int64_t active_ms[STORM_HISTORY];
};

struct storm_verdict {
	uint32_t rounds; /* within the window, this one included */
	bool is_storm;
	bool end;
	int64_t pause_ms;
};

/*
 * Count a round. active_ms is a clock that stands still while the step is
 * paused or suspended. The window is measured on it, except by the throttle,
 * whose pauses would otherwise never bring the rate down.
 */
struct storm_verdict storm_add_round(struct storm *storm,
				     const struct storm_rule *rule,
				     int64_t real_ms, int64_t active_ms);

#endif
