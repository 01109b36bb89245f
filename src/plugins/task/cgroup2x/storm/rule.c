/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a step's rounds are a storm, and what OomStormAction makes of it. */
#include "plugins/task/cgroup2x/storm/rule.h"

#include "common/util/base.h"
#include "plugins/task/cgroup2x/storm/thresholds.h"

/* The time of a round. back is 0 for the latest, 1 for the one before it. */
static int64_t time_ms(const struct round_times *times, uint32_t back)
{
	return times->times_ms[(times->total - 1 - back) % STORM_HISTORY];
}

/* Add a round, and return how many lie within the window, this one included. */
static uint32_t add_time(struct round_times *times, int64_t now_ms,
			 int64_t window_ms)
{
	uint32_t count = 0;

	times->times_ms[times->total++ % STORM_HISTORY] = now_ms;
	while (count < MIN(times->total, STORM_HISTORY) &&
	       time_ms(times, count) > now_ms - window_ms)
		count++;
	return count;
}

bool storm_slows_loops(const struct storm_rule *rule)
{
	return rule->rounds && (rule->action == STORM_BACKOFF ||
				rule->action == STORM_ESCALATE);
}

bool storm_needs_watch(const struct storm_rule *rule, uint32_t rounds)
{
	if (rule->action == STORM_THROTTLE)
		return rounds >= rule->rounds;
	return storm_slows_loops(rule) &&
	       rounds >= MIN(rule->rounds, ROUNDS_BEFORE_WATCH);
}

int64_t storm_scan_interval_ms(int64_t since_change_ms, bool all_are_waiting,
			       int64_t cost_us)
{
	const int64_t grown_ms = MIN(since_change_ms / 2, RETRY_SCAN_MS);
	const int64_t usual_ms = MAX(grown_ms, RETRY_SCAN_MIN_MS);
	/* A scan that cost more than usual lengthens it in proportion. */
	const int64_t interval_ms = usual_ms *
				    MAX(cost_us, RETRY_SCAN_COST_US) /
				    RETRY_SCAN_COST_US;

	return all_are_waiting && since_change_ms > HOLD_POLL_MS ?
		       MAX(interval_ms, HOLD_POLL_MS) :
		       interval_ms;
}

int64_t storm_longest_gap_ms(const struct storm_rule *rule)
{
	return rule->has_terminal && rule->action == STORM_BACKOFF ?
		       STORM_TERMINAL_GAP_MS :
		       STORM_GAP_CAP_MS;
}

bool storm_may_pause(bool killed, int64_t signalled_ms, int64_t grace_ms,
		     int64_t now_ms)
{
	return !killed && (!signalled_ms || now_ms >= signalled_ms + grace_ms);
}

/*
 * Add the work since the last round to the savings, and pay for this round from
 * them if they suffice. Returns whether the round is paid for.
 *
 * Work is CPU time outside the kernel, less a share of the time inside it. That
 * tells a farm with some bad inputs from a storm, which spends most of its time
 * in page faults and exits.
 */
static bool pay_with_work(struct storm *storm, const struct cpu_time *now)
{
	const uint64_t user_us = growth(storm->cpu.user_us, now->user_us);
	const uint64_t kernel_us = growth(storm->cpu.kernel_us, now->kernel_us);
	const uint64_t deduction_us = kernel_us / STORM_KERNEL_SHARE;
	const uint64_t work_us =
		user_us > deduction_us ? user_us - deduction_us : 0;

	storm->cpu = *now;
	storm->savings_us =
		MIN(storm->savings_us + work_us, STORM_SAVINGS_MAX_US);
	if (storm->savings_us < STORM_ROUND_PRICE_US)
		return false;
	storm->savings_us -= STORM_ROUND_PRICE_US;
	return true;
}

/*
 * Account for a round under the action "escalate", and return whether the step
 * should end. This must be called for every round, since it keeps the savings.
 *
 * The step should end if the window has more than twice OomStormRounds unpaid
 * rounds. Paid rounds count too once a retry loop has failed twice
 * OomStormRounds times in a row.
 */
static bool add_escalate_round(struct storm *storm,
			       const struct storm_rule *rule,
			       const struct storm_sample *now, uint32_t rounds)
{
	const uint32_t allowed = 2 * rule->rounds;
	uint32_t unpaid = 0;

	if (!pay_with_work(storm, &now->cpu))
		unpaid = add_time(&storm->unpaid, now->active_ms,
				  rule->window_ms);
	return unpaid > allowed ||
	       (rounds > allowed && now->loop_failures >= allowed);
}

struct storm_verdict storm_add_round(struct storm *storm,
				     const struct storm_rule *rule,
				     const struct storm_sample *now)
{
	const bool throttle = rule->action == STORM_THROTTLE;
	struct storm_verdict verdict = {
		.rounds = add_time(&storm->all,
				   throttle ? now->real_ms : now->active_ms,
				   rule->window_ms),
	};

	verdict.is_storm = rule->rounds && verdict.rounds > rule->rounds;
	if (rule->action == STORM_ESCALATE) {
		const bool has_too_many =
			add_escalate_round(storm, rule, now, verdict.rounds);

		verdict.end = verdict.is_storm && has_too_many;
	} else if (rule->action == STORM_KILL) {
		verdict.end = verdict.is_storm;
	} else if (throttle && verdict.is_storm) {
		/* Pause until the step is back within its rate. */
		verdict.pause_ms = time_ms(&storm->all, rule->rounds) +
				   rule->window_ms - now->real_ms;
	}
	return verdict;
}
