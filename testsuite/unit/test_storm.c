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
	verdict = storm_add_round(&run->storm, &run->rule,
				  &(struct storm_sample){ run->real_ms,
							  run->active_ms,
							  run->cpu });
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

TEST(backoff_holds_rounds_ever_further_apart_and_never_ends_a_step)
{
	static const int64_t pauses_ms[] = { 0,	   0,	 0,    0,     0,    700,
					     1700, 3700, 7700, 15700, 31700 };
	struct run run = with_defaults(STORM_BACKOFF);
	size_t in_five_minutes = 0;

	for (size_t i = 0; i < (size_t)3 * STORM_HISTORY; i++) {
		struct storm_verdict verdict = round_after_cpu(&run, 50, 250);

		assert_int_equal(verdict.pause_ms,
				 pauses_ms[MIN(i, COUNT_OF(pauses_ms) - 1)]);
		assert_false(verdict.end);
		in_five_minutes += run.real_ms - verdict.pause_ms <= 300000;
	}
	assert_int_equal(in_five_minutes, 19);
}

TEST(a_terminal_is_paused_for_2_s_at_most)
{
	struct run run = with_defaults(STORM_BACKOFF);

	run.rule.has_terminal = true;
	for (int i = 0; i < 7; i++)
		assert_in_range(round_after(&run, 100).pause_ms, 0, 1900);
	for (int i = 0; i < 50; i++)
		assert_int_equal(round_after(&run, 100).pause_ms, 2000);
}

TEST(escalate_pauses_ever_longer_and_ends_the_eleventh_round)
{
	static const int64_t pauses_ms[] = { 0,	  0,	0,    0,    0,
					     700, 1700, 3700, 7700, 15700 };
	struct run run = with_defaults(STORM_ESCALATE);

	for (size_t i = 0; i < COUNT_OF(pauses_ms); i++) {
		struct storm_verdict verdict = round_after(&run, 300);

		assert_int_equal(verdict.pause_ms, pauses_ms[i]);
		assert_int_equal(verdict.is_storm, i >= 5);
		assert_false(verdict.end);
	}
	assert_true(round_after(&run, 300).end);
	assert_int_equal(run.real_ms, 32800);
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

/* 40 tasks in any order: 25 of 4 s, and 15 that are killed at once. */
TEST(a_farm_loses_less_than_a_tenth_of_its_time_to_its_bad_inputs)
{
	for (uint64_t i = 1; i <= SEEDS; i++) {
		uint64_t seed = i;
		struct run run =
			with_defaults(i % 2 ? STORM_BACKOFF : STORM_ESCALATE);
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
		assert_in_range(run.real_ms - run.active_ms, 0, 10000);
	}
}

TEST(hours_of_work_buy_a_retry_loop_only_32_rounds)
{
	struct run run = with_defaults(STORM_BACKOFF);

	round_after_cpu(&run, 36000000, 0);
	for (int i = 0; i < 31 + 5; i++)
		assert_false(round_after(&run, 100).is_storm);
	assert_true(round_after(&run, 100).is_storm);
}

TEST(work_is_no_excuse_under_throttle_kill_or_warn)
{
	for (enum storm_action action = STORM_THROTTLE; action <= STORM_WARN;
	     action++) {
		struct run run = with_defaults(action);

		for (int i = 1; i <= 6; i++)
			assert_int_equal(
				round_after_cpu(&run, 4000, 0).is_storm,
				i == 6);
	}
}

TEST(a_counter_that_falls_is_no_work)
{
	struct run run = with_defaults(STORM_BACKOFF);

	run.storm.last.cpu.user_us = 5000000;
	assert_int_equal(round_after(&run, 100).rounds, 1);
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
			assert_true(!verdict.pause_ms ||
				    (verdict.is_storm && !verdict.end));
			assert_in_range(verdict.pause_ms, 0, 32000);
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

TEST(scans_stay_close_after_a_kill_although_a_retry_is_held)
{
	assert_int_equal(storm_scan_interval_ms(200, 1, true, 0), 1);
	assert_int_equal(storm_scan_interval_ms(5000, 1, true, 0), 25);
	assert_int_equal(storm_scan_interval_ms(5000, 1, false, 0), 1);
	assert_int_equal(storm_scan_interval_ms(40, 25, false, 3000), 30);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			backoff_holds_rounds_ever_further_apart_and_never_ends_a_step),
		cmocka_unit_test(a_terminal_is_paused_for_2_s_at_most),
		cmocka_unit_test(
			escalate_pauses_ever_longer_and_ends_the_eleventh_round),
		cmocka_unit_test(
			escalate_ends_a_slow_storm_and_one_in_a_large_limit),
		cmocka_unit_test(
			a_farm_loses_less_than_a_tenth_of_its_time_to_its_bad_inputs),
		cmocka_unit_test(hours_of_work_buy_a_retry_loop_only_32_rounds),
		cmocka_unit_test(work_is_no_excuse_under_throttle_kill_or_warn),
		cmocka_unit_test(a_counter_that_falls_is_no_work),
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
		cmocka_unit_test(
			scans_stay_close_after_a_kill_although_a_retry_is_held),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
