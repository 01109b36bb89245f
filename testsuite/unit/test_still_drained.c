/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's record of a drain that has not healed. */
#include "janitor/drain/schedule.h"
#include "janitor/drain/state_file.h"
#include "support/fake_slurmd.h"
#include "support/scratch.h"
#include "support/unit.h"

#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)

static int64_t overdue_ms;

static void run_until(int64_t duration_ms)
{
	slurmd_run_for(overdue_ms + duration_ms - clock_now_ms());
}

static struct fake_process *drain(void)
{
	struct fake_process *leftover;

	slurmd_open(&(struct step_timeouts){ .timeout_ms = MINUTE_MS });
	leftover = fake_spawn(
		&(struct fake_process){ .stubborn = true, .killed = true });
	notes_mark_kill(slurmd.cg);
	notes_mark(slurmd.cg, MARK_WAIT);
	overdue_ms = clock_now_ms() + MINUTE_MS;
	run_until(10 * SECOND_MS);
	fake_exit(slurmd.stepd);
	slurmd_save(REVOKED);
	assert_true(slurmd.controller->node.drained);
	return leftover;
}

static size_t records(void)
{
	return count_in("events", "\"still_drained\"");
}

TEST(records_come_after_1_10_and_60_minutes_and_then_hourly_across_restarts)
{
	static const int64_t minutes[] = { 1, 10, 60, 120, 180 };

	drain();
	for (size_t i = 0; i < COUNT_OF(minutes); i++) {
		run_until(minutes[i] * MINUTE_MS - 1);
		assert_int_equal(records(), i);
		slurmd_run_for(1);
		assert_int_equal(records(), i + 1);
		slurmd_stop();
		slurmd_start();
	}
	assert_contains(get("events"),
			"\"node\":\"node1\",\"job\":17,\"step\":\"0\",\"uid\":"
			"1000,\"duration_ms\":3600000,\"reason\":\"Kill task "
			"failed: step 17.0 has 1 stuck process");
	assert_contains(get("events"), "\",\"message\":\"node1 is still "
				       "drained after 60 min: Kill task");
	slurmd_close();
}

TEST(records_that_slurmd_was_not_there_for_are_made_up_by_one)
{
	drain();
	slurmd_stop();
	run_until(3 * HOUR_MS + MINUTE_MS);
	slurmd_start();
	run_until(4 * HOUR_MS - 1);
	assert_int_equal(records(), 1);
	slurmd_close();
}

TEST(a_record_waits_for_the_controller)
{
	drain();
	run_until(30 * SECOND_MS);
	slurmd.controller->is_down = true;
	run_until(5 * MINUTE_MS);
	assert_int_equal(records(), 0);
	slurmd.controller->is_down = false;
	run_until(6 * MINUTE_MS);
	assert_int_equal(records(), 1);
	slurmd_close();
}

TEST(records_and_timers_end_with_our_drain_or_with_what_is_stuck)
{
	for (int fate = 0; fate < 3; fate++) {
		struct fake_process *leftover = drain();
		int reads;

		slurmd_stop();
		slurmd.config.settings.value[SETTING_AUTO_RESUME] = 0;
		slurmd_start();
		run_until(2 * MINUTE_MS);
		reads = slurmd.controller->reads;
		if (fate == 0)
			slurmd.controller->node = (struct drain_view){ 0 };
		else if (fate == 1)
			controller_drain("bad dimm");
		else
			fake_exit(leftover);
		slurmd_run_for(MINUTE_MS);
		/* The janitor cannot remove a fake cgroup. */
		if (fate == 2)
			remove_all("cgroup" SCOPE_PATH "/job_17");
		run_until(2 * HOUR_MS);
		assert_int_equal(records(), 1);
		assert_in_range(slurmd.controller->reads, reads, reads + 1);
		if (fate == 2)
			assert_int_equal(slurmd.due_ms, NEVER_MS);
		slurmd_close();
	}
}

TEST(a_record_from_before_the_last_boot_holds_none_back)
{
	struct janitor_state stored = { .reminded_ms =
						clock_now_ms() + HOUR_MS };

	assert_int_equal(state_save(&stored, "."), 0);
	assert_int_equal(state_load(&stored, "."), 0);
	assert_int_equal(schedule_reminder_ms(5000, stored.reminded_ms),
			 5000 + MINUTE_MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(
			records_come_after_1_10_and_60_minutes_and_then_hourly_across_restarts),
		SCRATCH_TEST(
			records_that_slurmd_was_not_there_for_are_made_up_by_one),
		SCRATCH_TEST(a_record_waits_for_the_controller),
		SCRATCH_TEST(
			records_and_timers_end_with_our_drain_or_with_what_is_stuck),
		SCRATCH_TEST(
			a_record_from_before_the_last_boot_holds_none_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
