/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which limit an OOM kill is blamed on. */
#include "plugins/task/cgroup2x/oom/blame.h"
#include "support/unit.h"

#define NOW_MS 100000

static enum blame one_kill(enum oom_level level, uint64_t others_bytes,
			   int64_t later_ms)
{
	struct shortages ledger = { 0 };

	blame_note(&ledger, level, 1, NOW_MS);
	return blame_kills(&ledger, 1, others_bytes, 4 * GIB,
			   NOW_MS + later_ms);
}

TEST(a_kill_goes_to_the_level_that_ran_short)
{
	assert_int_equal(one_kill(LEVEL_INNER, 0, 0), BLAME_INNER);
	assert_int_equal(one_kill(LEVEL_STEP, 3 * GIB, 0), BLAME_STEP);
	assert_int_equal(one_kill(LEVEL_JOB, 2 * GIB - 1, 0), BLAME_JOB);
	assert_int_equal(one_kill(LEVEL_JOB, 2 * GIB, 0), BLAME_SIBLING);
	assert_int_equal(one_kill(LEVEL_ABOVE, 0, 0), BLAME_ABOVE);
}

TEST(a_shortage_explains_nothing_after_10_s)
{
	assert_int_equal(one_kill(LEVEL_STEP, 0, 10000), BLAME_STEP);
	assert_int_equal(one_kill(LEVEL_STEP, 0, 10001), BLAME_NODE);
}

TEST(a_shortage_explains_one_kill_only)
{
	struct shortages ledger = { 0 };

	blame_note(&ledger, LEVEL_STEP, 1, NOW_MS);
	assert_int_equal(blame_kills(&ledger, 1, 0, GIB, NOW_MS), BLAME_STEP);
	assert_int_equal(blame_kills(&ledger, 1, 0, GIB, NOW_MS), BLAME_NODE);
}

TEST(kills_at_two_limits_are_unknown_unless_both_are_the_steps_doing)
{
	struct shortages ledger = { 0 };

	blame_note(&ledger, LEVEL_STEP, 2, NOW_MS);
	blame_note(&ledger, LEVEL_JOB, 1, NOW_MS);
	assert_int_equal(blame_kills(&ledger, 3, 0, GIB, NOW_MS), BLAME_STEP);
	blame_note(&ledger, LEVEL_STEP, 2, NOW_MS);
	blame_note(&ledger, LEVEL_JOB, 1, NOW_MS);
	assert_int_equal(blame_kills(&ledger, 3, GIB, GIB, NOW_MS),
			 BLAME_UNKNOWN);
}

TEST(the_kernel_log_overrules_the_counters)
{
	assert_int_equal(blame_confirm(BLAME_STEP, ORIGIN_NODE), BLAME_NODE);
	assert_int_equal(blame_confirm(BLAME_JOB, ORIGIN_ABOVE), BLAME_ABOVE);
	assert_int_equal(blame_confirm(BLAME_STEP, ORIGIN_CGROUP), BLAME_STEP);
	assert_int_equal(blame_confirm(BLAME_NODE, ORIGIN_CGROUP),
			 BLAME_UNKNOWN);
	assert_int_equal(blame_confirm(BLAME_ABOVE, ORIGIN_UNKNOWN),
			 BLAME_UNKNOWN);
}

TEST(no_history_blames_a_level_that_has_not_just_run_short)
{
	static const enum oom_level level_of[] = {
		[BLAME_INNER] = LEVEL_INNER, [BLAME_STEP] = LEVEL_STEP,
		[BLAME_JOB] = LEVEL_JOB,     [BLAME_SIBLING] = LEVEL_JOB,
		[BLAME_ABOVE] = LEVEL_ABOVE,
	};

	for (uint64_t i = 1; i <= SEEDS; i++) {
		struct shortages ledger = { 0 };
		int64_t rose_ms[LEVEL_COUNT] = { 0 };
		int64_t unspent[LEVEL_COUNT] = { 0 };
		int64_t now_ms = NOW_MS;
		uint64_t seed = i;

		for (int n = 0; n < 200; n++) {
			enum oom_level level =
				(enum oom_level)draw(&seed, 0, 3);
			int64_t rises = draw(&seed, 0, 2);
			enum blame blame;

			blame_note(&ledger, level, (uint64_t)rises, now_ms);
			unspent[level] += rises;
			if (rises)
				rose_ms[level] = now_ms;
			blame = blame_kills(&ledger, 1,
					    (uint64_t)draw(&seed, 0, 100), 100,
					    now_ms);
			if (blame < COUNT_OF(level_of)) {
				level = level_of[blame];
				assert_true(now_ms - rose_ms[level] <= 10000);
				assert_true(unspent[level]-- > 0);
			} else {
				assert_int_equal(blame, BLAME_NODE);
				assert_int_equal(rises, 0);
			}
			now_ms += draw(&seed, 0, 8000);
		}
	}
}

TEST(a_sigkill_that_may_be_an_oom_kill_is_not_said_to_be_none)
{
	assert_true(blame_rules_out_oom(VICTIM_NO, false, false));
	assert_true(blame_rules_out_oom(VICTIM_MAYBE, true, false));
	assert_false(blame_rules_out_oom(VICTIM_MAYBE, false, false));
	assert_false(blame_rules_out_oom(VICTIM_YES, true, false));
	assert_false(blame_rules_out_oom(VICTIM_NO, true, true));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_kill_goes_to_the_level_that_ran_short),
		cmocka_unit_test(a_shortage_explains_nothing_after_10_s),
		cmocka_unit_test(a_shortage_explains_one_kill_only),
		cmocka_unit_test(
			kills_at_two_limits_are_unknown_unless_both_are_the_steps_doing),
		cmocka_unit_test(the_kernel_log_overrules_the_counters),
		cmocka_unit_test(
			no_history_blames_a_level_that_has_not_just_run_short),
		cmocka_unit_test(
			a_sigkill_that_may_be_an_oom_kill_is_not_said_to_be_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
