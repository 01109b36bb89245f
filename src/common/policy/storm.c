/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to do about a step that opens round after round of OOM kills. */
#include "common/policy/storm.h"

#include "common/policy/backoff.h"
#include "common/util/base.h"

#define FIRST_PAUSE_MS 1000
#define LONGEST_PAUSE_MS 32000

/* Where the round is kept that came back rounds before the latest. */
static size_t slot(const struct storm *storm, uint32_t back)
{
	return (storm->total - 1 - back) % STORM_HISTORY;
}

static uint32_t rounds_since(const struct storm *storm, const int64_t *times_ms,
			     int64_t since_ms)
{
	uint32_t count = 0;

	while (count < MIN(storm->total, STORM_HISTORY) &&
	       times_ms[slot(storm, count)] > since_ms)
		count++;
	return count;
}

struct storm_verdict storm_add_round(struct storm *storm,
				     const struct storm_rule *rule,
				     int64_t real_ms, int64_t active_ms)
{
	bool throttle = rule->action == STORM_THROTTLE;
	struct storm_verdict verdict = { 0 };

	storm->total++;
	storm->real_ms[slot(storm, 0)] = real_ms;
	storm->active_ms[slot(storm, 0)] = active_ms;
	verdict.rounds = rounds_since(
		storm, throttle ? storm->real_ms : storm->active_ms,
		(throttle ? real_ms : active_ms) - rule->window_ms);
	verdict.is_storm = rule->rounds && verdict.rounds > rule->rounds;
	if (!verdict.is_storm)
		return verdict;

	switch (rule->action) {
	case STORM_ESCALATE:
		verdict.end = verdict.rounds > 2 * rule->rounds;
		if (!verdict.end)
			verdict.pause_ms = backoff_interval_ms(
				FIRST_PAUSE_MS, LONGEST_PAUSE_MS,
				verdict.rounds - rule->rounds - 1);
		break;
	case STORM_THROTTLE:
		verdict.pause_ms = storm->real_ms[slot(storm, rule->rounds)] +
				   rule->window_ms - real_ms;
		break;
	case STORM_KILL:
		verdict.end = true;
		break;
	case STORM_WARN:
		break;
	}
	return verdict;
}
