/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The pace of repeated kills, of retries and of log lines. */
#include "common/cgroup/kill.h"
#include "common/report/reporter.h"
#include "common/util/backoff.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/monitor/pace.h"
#include "support/unit.h"

TEST(kills_within_20_s_double_and_the_last_is_cut)
{
	static const int64_t due_ms[] = { 125,	375,  875,   1875,
					  3875, 7875, 15875, 20000 };
	int64_t now_ms = 0;

	for (uint32_t i = 0; i < COUNT_OF(due_ms); i++) {
		now_ms = kill_next_ms(now_ms, 20000, i);
		assert_int_equal(now_ms, due_ms[i]);
	}
}

TEST(kills_within_an_hour_settle_at_32_s)
{
	int64_t now_ms = 31875;

	for (uint32_t attempt = 8; attempt < 119; attempt++) {
		assert_int_equal(kill_next_ms(now_ms, 3600000, attempt),
				 now_ms + 32000);
		now_ms += 32000;
	}
	assert_int_equal(now_ms, 3583875);
	assert_int_equal(kill_next_ms(now_ms, 3600000, 119), 3600000);
}

TEST(no_number_of_attempts_overflows)
{
	assert_int_equal(backoff_interval_ms(125, 32000, 64), 32000);
	assert_int_equal(backoff_interval_ms(125, 32000, UINT32_MAX), 32000);
}

TEST(any_schedule_moves_on_and_ends_on_its_deadline)
{
	for (uint64_t i = 1; i <= SEEDS; i++) {
		uint64_t seed = i;
		int64_t now_ms = draw(&seed, 0, INT64_C(1) << 40);
		int64_t deadline_ms = now_ms + draw(&seed, 1, 65535000);
		int64_t last_ms = 0;

		for (uint32_t attempt = 0;; attempt++) {
			int64_t next_ms =
				kill_next_ms(now_ms, deadline_ms, attempt);

			assert_in_range(next_ms - now_ms, 1, 32000);
			assert_true(next_ms <= deadline_ms);
			if (next_ms == deadline_ms)
				break;
			assert_true(next_ms - now_ms >= last_ms);
			last_ms = next_ms - now_ms;
			now_ms = next_ms;
		}
	}
}

TEST(jitter_takes_off_a_quarter_at_most)
{
	assert_int_equal(backoff_jitter_ms(1000, 0), 1000);
	assert_int_equal(backoff_jitter_ms(1000, 250), 750);
	for (uint64_t i = 1; i <= SEEDS; i++) {
		uint64_t seed = i;
		int64_t full_ms = draw(&seed, 1, 600000);
		uint32_t noise = (uint32_t)draw(&seed, 0, UINT32_MAX);

		assert_in_range(backoff_jitter_ms(full_ms, noise),
				full_ms - full_ms / 4, full_ms);
	}
}

static int take_all(struct ratelimit *limit, int64_t now_ms)
{
	int taken = 0;

	while (taken < 100 && ratelimit_take(limit, now_ms))
		taken++;
	return taken;
}

TEST(a_log_gets_ten_lines_and_then_one_in_10_s)
{
	struct ratelimit limit = { 0 };

	assert_int_equal(take_all(&limit, 5000), 10);
	assert_int_equal(ratelimit_ready_ms(&limit), 15000);
	assert_int_equal(take_all(&limit, 14999), 0);
	assert_int_equal(take_all(&limit, 15000), 1);
	assert_int_equal(take_all(&limit, 45000), 3);
	assert_int_equal(take_all(&limit, 86400000), 10);
}

TEST(the_monitor_has_a_timer_only_while_memory_is_short)
{
	const struct pace_reading reclaim = { .reclaim = true };
	struct monitor_pace pace = { 0 };

	assert_int_equal(pace_next_ms(&pace, false, 100), NEVER_MS);
	pace_add_reading(&pace, &(struct pace_reading){ .shortage = true },
			 100);
	assert_int_equal(pace_next_ms(&pace, true, 100), 105);
	assert_int_equal(pace_next_ms(&pace, false, 100), 1100);
	for (int i = 1; i < 25; i++) {
		assert_false(pace_is_polling(&pace));
		pace_add_reading(&pace, &reclaim, 2000);
	}
	assert_int_equal(pace_next_ms(&pace, true, 2000), 2400);
	pace_add_reading(&pace, &(struct pace_reading){ .kills = true }, 3000);
	assert_int_equal(pace_next_ms(&pace, true, 8999), 9999);
	assert_int_equal(pace_next_ms(&pace, true, 9000), NEVER_MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(kills_within_20_s_double_and_the_last_is_cut),
		cmocka_unit_test(kills_within_an_hour_settle_at_32_s),
		cmocka_unit_test(no_number_of_attempts_overflows),
		cmocka_unit_test(
			any_schedule_moves_on_and_ends_on_its_deadline),
		cmocka_unit_test(jitter_takes_off_a_quarter_at_most),
		cmocka_unit_test(a_log_gets_ten_lines_and_then_one_in_10_s),
		cmocka_unit_test(
			the_monitor_has_a_timer_only_while_memory_is_short),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
