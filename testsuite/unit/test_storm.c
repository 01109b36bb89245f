/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rounds of OOM kills, and what the limiter does about them. */
#include "common/policy/round.h"
#include "common/policy/storm.h"
#include "support/unit.h"

/* A step that obeys the limiter. */
struct run {
	struct storm_rule rule;
	struct storm storm;
	int64_t real_ms;
	int64_t active_ms;
};

static struct run with_defaults(enum storm_action action)
{
	return (struct run){ .rule = { action, 5, 300000 } };
}

static struct storm_verdict round_after(struct run *run, int64_t work_ms)
{
	struct storm_verdict verdict;

	run->real_ms += work_ms;
	run->active_ms += work_ms;
	verdict = storm_add_round(&run->storm, &run->rule, run->real_ms,
				  run->active_ms);
	run->real_ms += verdict.pause_ms;
	return verdict;
}

TEST(escalate_pauses_ever_longer_and_ends_the_eleventh_round)
{
	static const int64_t pauses_ms[] = { 0,	   0,	 0,    0,    0,
					     1000, 2000, 4000, 8000, 16000 };
	struct run run = with_defaults(STORM_ESCALATE);

	for (size_t i = 0; i < COUNT_OF(pauses_ms); i++) {
		struct storm_verdict verdict = round_after(&run, 300);

		assert_int_equal(verdict.pause_ms, pauses_ms[i]);
		assert_int_equal(verdict.is_storm, i >= 5);
		assert_false(verdict.end);
	}
	assert_true(round_after(&run, 300).end);
	assert_int_equal(run.real_ms, 34300);
}

TEST(a_slow_storm_is_ended_within_six_minutes)
{
	struct run run = with_defaults(STORM_ESCALATE);

	for (int i = 0; i < 10; i++)
		assert_false(round_after(&run, 23000).end);
	assert_true(round_after(&run, 23000).end);
	assert_int_equal(run.real_ms, 284000);
}

TEST(seven_bad_inputs_cost_a_task_farm_3_s)
{
	struct run run = with_defaults(STORM_ESCALATE);

	for (int i = 0; i < 7; i++)
		assert_false(round_after(&run, 1000).end);
	assert_int_equal(run.real_ms - run.active_ms, 3000);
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
	struct run run = { .rule = { STORM_KILL, 0, 300000 } };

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
			assert_int_equal(verdict.pause_ms > 0,
					 verdict.is_storm && !verdict.end);
			assert_in_range(verdict.pause_ms, 0, 32000);
		}
	}
}

TEST(eight_workers_lost_one_by_one_are_one_round)
{
	struct round_tally tally = { 0 };

	assert_true(round_opens(&tally, 1, 0, 0));
	for (int i = 0; i < 7; i++)
		assert_false(round_opens(&tally, 1, i % 2 == 0, i % 2 == 1));
	assert_true(round_opens(&tally, 1, 0, 0));
}

TEST(a_member_that_goes_just_after_a_reading_explains_the_next_kill)
{
	struct round_tally tally = { 0 };

	assert_false(round_opens(&tally, 1, 0, 2));
	assert_false(round_opens(&tally, 1, 0, 0));
	assert_true(round_opens(&tally, 1, 0, 0));
}

TEST(members_that_exited_earlier_excuse_no_kill)
{
	struct round_tally tally = { 0 };

	assert_false(round_opens(&tally, 0, 50, 0));
	assert_true(round_opens(&tally, 1, 0, 0));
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
		cmocka_unit_test(
			escalate_pauses_ever_longer_and_ends_the_eleventh_round),
		cmocka_unit_test(a_slow_storm_is_ended_within_six_minutes),
		cmocka_unit_test(seven_bad_inputs_cost_a_task_farm_3_s),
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
