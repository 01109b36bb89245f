/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The wait at the end of a step, in simulated time. */
#include "plugins/proctrack/cgroup2x/wait.h"
#include "support/calls.h"
#include "support/capture.h"
#include "support/fake_step.h"
#include "support/scratch.h"
#include "support/unit.h"

static struct fake_process *leftover;
static int64_t start_ms;

/* It counts as planned already, so the wait starts no thread for it. */
static struct stuck_notice notice = { .is_planned = true };

static void let_it_exit(void)
{
	fake_exit(leftover);
}

/* One process is left, and exits after exit_ms unless that is 0. */
static struct stepcg *step_with(enum hierarchy hierarchy,
				const struct fake_process *traits,
				int64_t exit_ms)
{
	struct stepcg *cg = fake_step_create(hierarchy);

	leftover = fake_spawn(traits);
	calls_simulate_time(exit_ms, exit_ms ? let_it_exit : NULL);
	start_ms = clock_now_ms();
	return cg;
}

static int64_t waited_ms(void)
{
	return clock_now_ms() - start_ms;
}

static const struct fake_process stuck = { .stubborn = true };

TEST(a_step_that_dies_at_once_takes_no_time)
{
	scoped_stepcg struct stepcg *cg =
		step_with(HIERARCHY_V2, &(struct fake_process){ 0 }, 0);

	assert_true(wait_for_step(cg, 60000, false, NULL, &notice));
	assert_int_equal(waited_ms(), 0);
}

TEST(the_kernel_ends_the_wait_in_the_middle_of_an_interval)
{
	scoped_stepcg struct stepcg *cg =
		step_with(HIERARCHY_V2, &stuck, 40000);

	assert_true(wait_for_step(cg, 3600000, true, NULL, &notice));
	assert_int_equal(waited_ms(), 40000);
	assert_int_equal(leftover->signals, 8);
}

TEST(on_v1_an_exit_is_seen_within_50_ms)
{
	scoped_stepcg struct stepcg *cg = step_with(HIERARCHY_V1, &stuck, 5000);

	assert_true(wait_for_step(cg, 60000, true, NULL, &notice));
	assert_in_range(waited_ms(), 5000, 5050);
}

static void expect_deadline(enum hierarchy hierarchy, int64_t timeout_ms,
			    int kills)
{
	struct stepcg *cg = step_with(hierarchy, &stuck, 0);

	assert_false(wait_for_step(cg, timeout_ms, true, NULL, &notice));
	assert_int_equal(leftover->signals, kills);
	assert_int_equal(leftover->signalled_ms - start_ms, timeout_ms);
	/* Slurm's timer can be a second late. */
	assert_in_range(waited_ms() - timeout_ms, 1001, 5000);
	assert_false(fake_is_suspended());
	fake_step_destroy(cg);
}

TEST(the_last_kill_is_at_the_deadline_and_slurms_timer_is_outlasted)
{
	expect_deadline(HIERARCHY_V2, 20000, 8);
	expect_deadline(HIERARCHY_V2, 3600000, 120);
	expect_deadline(HIERARCHY_V1, 20000, 8);
}

TEST(a_process_that_dies_of_the_last_kill_is_no_survivor)
{
	scoped_stepcg struct stepcg *cg =
		step_with(HIERARCHY_V2, &stuck, 20050);

	assert_true(wait_for_step(cg, 20000, true, NULL, &notice));
	assert_int_equal(waited_ms(), 20050);
}

TEST(a_core_dump_has_until_the_deadline)
{
	scoped_stepcg struct stepcg *cg = step_with(
		HIERARCHY_V2, &(struct fake_process){ .dumping = true }, 0);

	assert_true(wait_for_step(cg, 20000, false, NULL, &notice));
	assert_int_equal(leftover->signalled_ms - start_ms, 20000);
}

TEST(what_a_task_epilog_left_is_waited_for_too)
{
	scoped_stepcg struct stepcg *cg = step_with(
		HIERARCHY_V2, &(struct fake_process){ .helper = true }, 0);

	assert_true(wait_for_step(cg, 20000, true, NULL, &notice));
	assert_true(leftover->gone);
}

TEST(each_repeat_logs_what_is_left_and_the_time_to_the_deadline)
{
	scoped_stepcg struct stepcg *cg = step_with(HIERARCHY_V2, &stuck, 0);
	struct reporter *reporter = capture_open(-1, true);

	assert_false(wait_for_step(cg, 20000, true, reporter, &notice));
	capture_close(reporter);
	assert_int_equal(count_in("log", "sent SIGKILL again"), 7);
	assert_contains(get("log"),
			"1 process left, such as pid 5000000 "
			"(worker), state D; 4.1 s to the deadline\n");
	assert_contains(get("log"), "gave up waiting after 20.0 s");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_step_that_dies_at_once_takes_no_time),
		SCRATCH_TEST(
			the_kernel_ends_the_wait_in_the_middle_of_an_interval),
		SCRATCH_TEST(on_v1_an_exit_is_seen_within_50_ms),
		SCRATCH_TEST(
			the_last_kill_is_at_the_deadline_and_slurms_timer_is_outlasted),
		SCRATCH_TEST(
			a_process_that_dies_of_the_last_kill_is_no_survivor),
		SCRATCH_TEST(a_core_dump_has_until_the_deadline),
		SCRATCH_TEST(what_a_task_epilog_left_is_waited_for_too),
		SCRATCH_TEST(
			each_repeat_logs_what_is_left_and_the_time_to_the_deadline),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
