/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to do about a step that opens round after round of OOM kills. */
#include "plugins/task/cgroup2x/storm/rule.h"

#include "common/thresholds.h"
#include "common/util/backoff.h"
#include "common/util/base.h"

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

bool storm_heeds_work(const struct storm_rule *rule)
{
	return rule->action == STORM_BACKOFF || rule->action == STORM_ESCALATE;
}

int64_t storm_scan_interval_ms(int64_t since_kill_ms, int64_t slowest_ms,
			       bool is_holding, int64_t cost_us)
{
	int64_t interval_ms = is_holding && since_kill_ms > STORM_GAP_FIRST_MS ?
				      RETRY_SCAN_MS :
				      MAX(MIN(since_kill_ms / 4, slowest_ms),
					  RETRY_SCAN_MIN_MS);

	return interval_ms * MAX(cost_us, RETRY_SCAN_COST_US) /
	       RETRY_SCAN_COST_US;
}

int64_t storm_longest_pause_ms(const struct storm_rule *rule)
{
	if (rule->action == STORM_ESCALATE)
		return backoff_interval_ms(STORM_GAP_FIRST_MS, STORM_GAP_CAP_MS,
					   rule->rounds - 1);
	return rule->has_terminal ? STORM_TERMINAL_PAUSE_MS : STORM_GAP_CAP_MS;
}

bool storm_may_pause(bool killed, int64_t signalled_ms, int64_t grace_ms,
		     int64_t now_ms)
{
	return !killed && (!signalled_ms || now_ms >= signalled_ms + grace_ms);
}

/* A storm spends most of its time in page faults and exits. */
static bool pay_with_work(struct storm *storm, const struct cpu_time *now)
{
	const struct cpu_time *before = &storm->last.cpu;
	uint64_t work_us = growth(growth(before->kernel_us, now->kernel_us) /
					  STORM_KERNEL_SHARE,
				  growth(before->user_us, now->user_us));

	storm->savings_us =
		MIN(storm->savings_us + work_us, STORM_SAVINGS_MAX_US);
	if (storm->savings_us < STORM_ROUND_PRICE_US)
		return false;
	storm->savings_us -= STORM_ROUND_PRICE_US;
	return true;
}

/* The time that the last round took by itself need not be paused. */
static int64_t pause_ms(const struct storm_rule *rule, uint32_t rounds,
			int64_t took_ms)
{
	int64_t gap_ms =
		backoff_interval_ms(STORM_GAP_FIRST_MS, STORM_GAP_CAP_MS,
				    rounds - rule->rounds - 1);

	return MIN(MAX(gap_ms - took_ms, 0), storm_longest_pause_ms(rule));
}

struct storm_verdict storm_add_round(struct storm *storm,
				     const struct storm_rule *rule,
				     const struct storm_sample *now)
{
	const bool throttle = rule->action == STORM_THROTTLE;
	const bool paid =
		storm_heeds_work(rule) && pay_with_work(storm, &now->cpu);
	const int64_t took_ms = now->active_ms - storm->last.active_ms;
	struct storm_verdict verdict = { 0 };

	storm->last = *now;
	if (paid)
		return verdict;
	storm->total++;
	storm->real_ms[slot(storm, 0)] = now->real_ms;
	storm->active_ms[slot(storm, 0)] = now->active_ms;
	verdict.rounds = rounds_since(
		storm, throttle ? storm->real_ms : storm->active_ms,
		(throttle ? now->real_ms : now->active_ms) - rule->window_ms);
	verdict.is_storm = rule->rounds && verdict.rounds > rule->rounds;
	if (!verdict.is_storm)
		return verdict;

	switch (rule->action) {
	case STORM_BACKOFF:
	case STORM_ESCALATE:
		verdict.end = rule->action == STORM_ESCALATE &&
			      verdict.rounds > 2 * rule->rounds;
		if (!verdict.end)
			verdict.pause_ms =
				pause_ms(rule, verdict.rounds, took_ms);
		break;
	case STORM_THROTTLE:
		verdict.pause_ms = storm->real_ms[slot(storm, rule->rounds)] +
				   rule->window_ms - now->real_ms;
		break;
	case STORM_KILL:
		verdict.end = true;
		break;
	case STORM_WARN:
		break;
	}
	return verdict;
}
