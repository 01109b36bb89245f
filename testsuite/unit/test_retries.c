/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parent of a retry loop, with the monitor on a fake step. */
#include <signal.h>

#include "common/cgroup/notes.h"
#include "common/thresholds.h"
#include "support/calls.h"
#include "support/capture.h"
#include "support/rig.h"
#include "support/scratch.h"
#include "support/unit.h"

/* Time for many scans. */
#define SCANS_MS 200

static struct rig rig;

static struct fake_process *run(const char *command)
{
	return fake_spawn(&(struct fake_process){ .command = command,
						  .parent = rig.task->pid });
}

static void kill_attempt(struct fake_process *attempt)
{
	uint64_t recorded = capture_sum("kills");

	fake_oom(LEVEL_STEP, 1);
	monitor_catch_up(rig.monitor);
	AWAIT(capture_sum("kills") > recorded);
	fake_become_zombie(attempt, SIGKILL);
}

/* There is no kernel log, so the proof needs a status from a frozen parent. */
static struct fake_process *start_until_frozen(void)
{
	for (;;) {
		struct fake_process *attempt = run("hog 100");

		clock_sleep_ms(SCANS_MS);
		if (rig.task->held)
			return attempt;
		kill_attempt(attempt);
		fake_exit(attempt);
	}
}

static void launch(void)
{
	rig_open(&rig, "cgroup2x.OomStormRounds=1");
	rig.step.reporter->debug = true;
	rig.task->waits = true;
	fake_update(rig.task);
	assert_int_equal(monitor_create(&rig.monitor, &rig.step), 0);
	assert_int_equal(monitor_start(rig.monitor), 0);
}

/* Returns an attempt of the proved loop, whose parent is frozen. */
static struct fake_process *prove_loop(void)
{
	struct fake_process *attempt = start_until_frozen();

	kill_attempt(attempt);
	AWAIT(!rig.task->held);
	fake_exit(attempt);
	assert_int_equal(notes_read_hold(rig.cg).past_ms, 0);
	return start_until_frozen();
}

TEST(the_parent_hears_of_a_failure_after_the_gap)
{
	struct fake_process *attempt;

	launch();
	attempt = prove_loop();
	kill_attempt(attempt);
	assert_false(attempt->held);
	AWAIT(count_in("events", "\"paused\"") == 1);
	AWAIT(!rig.task->held);
	rig_close(&rig);
	assert_contains(get("log"), "worker fails each time");
	assert_int_equal(capture_sum("holds"), 1);
	assert_in_range(capture_sum("held_ms"), 1, 10000);
}

TEST(the_parent_hears_of_a_success_with_no_wait)
{
	launch();
	fake_become_zombie(prove_loop(), 0);
	AWAIT(!rig.task->held);
	rig_close(&rig);
	assert_int_equal(capture_sum("holds"), 0);
}

TEST(the_exit_of_another_child_lets_the_parent_go)
{
	struct fake_process *other;
	int64_t exited_ms;

	launch();
	other = run("server");
	clock_sleep_ms(SCANS_MS);
	prove_loop();
	exited_ms = clock_now_ms();
	fake_become_zombie(other, 0);
	AWAIT(!rig.task->held);
	assert_true(clock_now_ms() < exited_ms + ATTEMPT_LONG_MS / 2);
	rig_close(&rig);
}

TEST(a_signal_lets_the_parent_go_and_keeps_holds_off)
{
	struct fake_process *attempt;

	launch();
	attempt = prove_loop();
	rig.task->pending = SIGNAL_BIT(SIGINT);
	fake_update(rig.task);
	AWAIT(!rig.task->held);
	rig.task->pending = 0;
	fake_update(rig.task);
	kill_attempt(attempt);
	fake_exit(attempt);
	run("hog 100");
	clock_sleep_ms(SCANS_MS);
	assert_false(rig.task->held);
	rig_close(&rig);
}

TEST(a_hold_ends_although_the_monitor_is_stuck_on_a_process)
{
	launch();
	prove_loop();
	calls_hold("cmdline");
	fake_spawn(&(struct fake_process){ .command = "stuck" });
	AWAIT(calls_are_held());
	AWAIT(!rig.task->held);
	calls_hold(NULL);
	rig_close(&rig);
}

TEST(a_parent_that_was_caught_outside_its_wait_is_let_go)
{
	struct fake_process *attempt;

	launch();
	attempt = start_until_frozen();
	kill_attempt(attempt);
	AWAIT(!rig.task->held);
	fake_exit(attempt);
	rig.task->leaves_wait = true;
	run("hog 100");
	AWAIT(!rig.task->leaves_wait);
	AWAIT(!rig.task->held);
	rig_close(&rig);
	assert_contains(get("log"), "was caught outside its wait");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_parent_hears_of_a_failure_after_the_gap),
		SCRATCH_TEST(the_parent_hears_of_a_success_with_no_wait),
		SCRATCH_TEST(the_exit_of_another_child_lets_the_parent_go),
		SCRATCH_TEST(a_signal_lets_the_parent_go_and_keeps_holds_off),
		SCRATCH_TEST(
			a_hold_ends_although_the_monitor_is_stuck_on_a_process),
		SCRATCH_TEST(
			a_parent_that_was_caught_outside_its_wait_is_let_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
