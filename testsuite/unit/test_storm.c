/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rounds of OOM kills, and what the limiter does about them. */
#include "plugins/task/cgroup2x/storm/round.h"
#include "plugins/task/cgroup2x/storm/rule.h"
#include "support/unit.h"

/* A step that obeys the limiter. */
struct run {
	struct storm_rule rule;
	struct storm storm;
	int64_t real_ms;
	int64_t active_ms;
	struct cpu_time cpu;
	uint32_t loop_failures;
};

static struct run with_defaults(enum storm_action action)
{
	return (struct run){ .rule = { action, 5, 300000, false } };
}

/* That much time passes, with no CPU time. */
static struct storm_verdict round_after(struct run *run, int64_t span_ms)
{
	struct storm_verdict verdict;

	run->real_ms += span_ms;
	run->active_ms += span_ms;
	verdict = storm_add_round(
		&run->storm, &run->rule,
		&(struct storm_sample){ run->real_ms, run->active_ms, run->cpu,
					run->loop_failures });
	run->real_ms += verdict.pause_ms;
	return verdict;
}

static struct storm_verdict round_after_cpu(struct run *run, int64_t user_ms,
					    int64_t kernel_ms)
{
	run->cpu.user_us += (uint64_t)user_ms * 1000;
	run->cpu.kernel_us += (uint64_t)kernel_ms * 1000;
	return round_after(run, user_ms + kernel_ms);
}

TEST(backoff_never_ends_a_step)
{
	struct run run = with_defaults(STORM_BACKOFF);

	for (run.loop_failures = 0; run.loop_failures < 3 * STORM_HISTORY;
	     run.loop_failures++)
		assert_false(round_after(&run, 300).end);
}

TEST(only_backoff_has_a_shorter_gap_at_a_terminal)
{
	struct storm_rule rule = with_defaults(STORM_BACKOFF).rule;

	assert_int_equal(storm_longest_gap_ms(&rule), 32000);
	rule.has_terminal = true;
	assert_int_equal(storm_longest_gap_ms(&rule), 2000);
	rule.action = STORM_ESCALATE;
	assert_int_equal(storm_longest_gap_ms(&rule), 32000);
}

TEST(work_never_keeps_a_storm_from_being_told)
{
	for (enum storm_action action = STORM_BACKOFF; action <= STORM_WARN;
	     action++) {
		struct run run = with_defaults(action);

		for (int i = 1; i <= 6; i++)
			assert_int_equal(
				round_after_cpu(&run, 4000, 0).is_storm,
				i == 6);
	}
}

TEST(under_escalate_work_pays_for_rounds_except_those_of_a_retry_loop)
{
	struct run farm = with_defaults(STORM_ESCALATE);
	struct run loop = farm;

	for (int i = 1; i <= 11; i++) {
		assert_false(round_after_cpu(&farm, 1600, 100).end);
		assert_int_equal(round_after_cpu(&loop, 1600, 100).end,
				 i == 11);
		loop.loop_failures++;
	}
}

/* 40 tasks in any order: 25 of 4 s, and 15 that are killed at once. */
TEST(escalate_does_not_end_a_farm_for_its_bad_inputs)
{
	for (uint64_t i = 1; i <= SEEDS; i++) {
		uint64_t seed = i;
		struct run run = with_defaults(STORM_ESCALATE);
		int64_t work_ms = 0;

		for (int64_t left = 40, bad = 15; left; left--) {
			if (draw(&seed, 1, left) > bad) {
				work_ms += 4000;
				continue;
			}
			assert_false(
				round_after_cpu(&run, work_ms + 30, 200).end);
			work_ms = 0;
			bad--;
		}
	}
}

TEST(hours_of_work_pay_for_only_32_rounds)
{
	struct run run = with_defaults(STORM_ESCALATE);

	round_after_cpu(&run, 36000000, 0);
	for (int i = 0; i < 31 + 10; i++)
		assert_false(round_after(&run, 100).end);
	assert_true(round_after(&run, 100).end);
}

TEST(a_counter_that_falls_is_no_work)
{
	struct run run = with_defaults(STORM_ESCALATE);

	run.storm.cpu.user_us = 5000000;
	for (int i = 1; i <= 11; i++)
		assert_int_equal(round_after(&run, 100).end, i == 11);
}

TEST(scans_are_close_after_a_change_and_far_apart_during_a_wait)
{
	assert_int_equal(storm_scan_interval_ms(0, true, 0), 1);
	assert_int_equal(storm_scan_interval_ms(5000, false, 0), 25);
	assert_int_equal(storm_scan_interval_ms(5000, true, 0), 250);
	assert_int_equal(storm_scan_interval_ms(20, false, 3000), 30);
}

TEST(escalate_ends_a_slow_storm_and_one_in_a_large_limit)
{
	struct run slow = with_defaults(STORM_ESCALATE);
	struct run large = slow;

	for (int i = 1; i <= 11; i++) {
		assert_int_equal(round_after(&slow, 23000).end, i == 11);
		assert_int_equal(round_after_cpu(&large, 4000, 16000).end,
				 i == 11);
	}
	assert_int_equal(slow.real_ms, 253000);
}

TEST(a_round_a_minute_is_never_a_storm)
{
	struct run run = with_defaults(STORM_KILL);

	for (int i = 0; i < 3 * STORM_HISTORY; i++)
		assert_false(round_after(&run, 60000).is_storm);
}

TEST(kill_ends_the_sixth_round_even_after_a_suspension)
{
	struct run run = with_defaults(STORM_KILL);

	for (int i = 0; i < 5; i++)
		assert_false(round_after(&run, 100).end);
	run.real_ms += 3600000;
	assert_true(round_after(&run, 100).end);
}

TEST(warn_only_says_so)
{
	struct run run = with_defaults(STORM_WARN);

	for (int i = 1; i < 3 * STORM_HISTORY; i++) {
		struct storm_verdict verdict = round_after(&run, 10);

		assert_int_equal(verdict.is_storm, i > 5);
		assert_false(verdict.end || verdict.pause_ms);
	}
}

TEST(throttle_pauses_until_the_oldest_round_leaves_the_window)
{
	struct run run = with_defaults(STORM_THROTTLE);

	for (int i = 0; i < 5; i++)
		assert_int_equal(round_after(&run, 1000).pause_ms, 0);
	assert_int_equal(round_after(&run, 1000).pause_ms, 295000);
}

TEST(no_allowance_turns_the_limiter_off)
{
	struct run run = { .rule = { STORM_KILL, 0, 300000, false } };

	for (int i = 0; i < 50; i++)
		assert_false(round_after(&run, 1).is_storm);
}

static struct run with_any_rule(enum storm_action action, uint64_t *seed)
{
	struct run run = with_defaults(action);

	run.rule.rounds = (uint32_t)draw(seed, 1, STORM_ROUNDS_MAX);
	run.rule.window_ms = draw(seed, 1, 600) * SECOND_MS;
	return run;
}

TEST(under_any_throttle_no_window_holds_two_rounds_too_many)
{
	for (uint64_t i = 1; i <= SEEDS; i++) {
		uint64_t seed = i;
		struct run run = with_any_rule(STORM_THROTTLE, &seed);
		int64_t longest_ms = draw(&seed, 1, 5000);
		size_t most = run.rule.rounds + 1;
		int64_t times_ms[500];

		for (size_t n = 0; n < COUNT_OF(times_ms); n++) {
			struct storm_verdict verdict =
				round_after(&run, draw(&seed, 1, longest_ms));

			assert_false(verdict.end);
			assert_in_range(verdict.pause_ms, 0,
					run.rule.window_ms);
			times_ms[n] = run.real_ms - verdict.pause_ms;
			if (n >= most)
				assert_true(times_ms[n] - times_ms[n - most] >=
					    run.rule.window_ms);
		}
	}
}

TEST(any_escalation_agrees_with_a_plain_count)
{
	for (uint64_t i = 1; i <= SEEDS; i++) {
		uint64_t seed = i;
		struct run run = with_any_rule(STORM_ESCALATE, &seed);
		int64_t longest_ms = draw(&seed, 1, 20000);
		struct storm_verdict verdict = { 0 };
		int64_t times_ms[500];
		size_t oldest = 0;

		for (size_t n = 0; n < COUNT_OF(times_ms) && !verdict.end;
		     n++) {
			verdict = round_after(&run, draw(&seed, 0, longest_ms));
			times_ms[n] = run.active_ms;
			while (times_ms[oldest] <=
			       run.active_ms - run.rule.window_ms)
				oldest++;
			assert_int_equal(verdict.rounds, n + 1 - oldest);
			assert_int_equal(verdict.end,
					 verdict.rounds > 2 * run.rule.rounds);
		}
	}
}

TEST(eight_workers_lost_one_by_one_are_one_round)
{
	struct round_count tally = { 0 };

	assert_true(round_add_reading(&tally, 1, 0, 0));
	for (int i = 0; i < 7; i++)
		assert_false(
			round_add_reading(&tally, 1, i % 2 == 0, i % 2 == 1));
	assert_true(round_add_reading(&tally, 1, 0, 0));
}

TEST(a_member_that_goes_just_after_a_reading_explains_the_next_kill)
{
	struct round_count tally = { 0 };

	assert_false(round_add_reading(&tally, 1, 0, 2));
	assert_false(round_add_reading(&tally, 1, 0, 0));
	assert_true(round_add_reading(&tally, 1, 0, 0));
}

TEST(members_that_exited_earlier_excuse_no_kill)
{
	struct round_count tally = { 0 };

	assert_false(round_add_reading(&tally, 0, 50, 0));
	assert_true(round_add_reading(&tally, 1, 0, 0));
}

TEST(the_worker_that_replaces_a_victim_is_no_member)
{
	assert_true(round_admits(9000, 1000, 10000));
	assert_false(round_admits(9995, 1000, 10000));
	assert_true(round_admits(9890, 9900, 10000));
	assert_false(round_admits(9891, 9900, 10000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(backoff_never_ends_a_step),
		cmocka_unit_test(only_backoff_has_a_shorter_gap_at_a_terminal),
		cmocka_unit_test(work_never_keeps_a_storm_from_being_told),
		cmocka_unit_test(
			under_escalate_work_pays_for_rounds_except_those_of_a_retry_loop),
		cmocka_unit_test(
			escalate_does_not_end_a_farm_for_its_bad_inputs),
		cmocka_unit_test(hours_of_work_pay_for_only_32_rounds),
		cmocka_unit_test(a_counter_that_falls_is_no_work),
		cmocka_unit_test(
			scans_are_close_after_a_change_and_far_apart_during_a_wait),
		cmocka_unit_test(
			escalate_ends_a_slow_storm_and_one_in_a_large_limit),
		cmocka_unit_test(a_round_a_minute_is_never_a_storm),
		cmocka_unit_test(
			kill_ends_the_sixth_round_even_after_a_suspension),
		cmocka_unit_test(warn_only_says_so),
		cmocka_unit_test(
			throttle_pauses_until_the_oldest_round_leaves_the_window),
		cmocka_unit_test(no_allowance_turns_the_limiter_off),
		cmocka_unit_test(
			under_any_throttle_no_window_holds_two_rounds_too_many),
		cmocka_unit_test(any_escalation_agrees_with_a_plain_count),
		cmocka_unit_test(eight_workers_lost_one_by_one_are_one_round),
		cmocka_unit_test(
			a_member_that_goes_just_after_a_reading_explains_the_next_kill),
		cmocka_unit_test(members_that_exited_earlier_excuse_no_kill),
		cmocka_unit_test(
			the_worker_that_replaces_a_victim_is_no_member),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
