/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a storm holds, and when it lets go, with the monitor on a fake step. */
#include <sys/xattr.h>
#include <signal.h>

#include "common/cgroup/freezer.h"
#include "common/cgroup/hold.h"
#include "common/cgroup/notes.h"
#include "common/proc/proc.h"
#include "plugins/task/cgroup2x/storm/thresholds.h"
#include "support/calls.h"
#include "support/capture.h"
#include "support/rig.h"
#include "support/scratch.h"
#include "support/unit.h"

#define BACKOFF "cgroup2x.OomStormRounds=1"
#define THROTTLE BACKOFF ",cgroup2x.OomStormAction=throttle"

/* Time for many scans, where a test shows that they do nothing. */
#define SCANS_MS 200

static struct rig rig;

static void launch(void)
{
	assert_int_equal(monitor_create(&rig.monitor, &rig.step), 0);
	assert_int_equal(monitor_start(rig.monitor), 0);
}

static void start(const char *parameters)
{
	rig_open(&rig, parameters);
	launch();
}

static struct fake_process *run(const char *command)
{
	return fake_spawn(&(struct fake_process){ .command = command,
						  .parent = rig.task->pid });
}

/* There is no kernel log, so the victim is the one that goes. */
static struct fake_process *kill_command(const char *command)
{
	struct fake_process *victim = run(command);
	uint64_t recorded = capture_sum("kills");

	clock_sleep_ms(SCANS_MS);
	fake_exit(victim);
	fake_oom(LEVEL_STEP, 1);
	monitor_catch_up(rig.monitor);
	AWAIT(capture_sum("kills") > recorded);
	return victim;
}

static void storm(const char *command)
{
	kill_command(command);
	kill_command(command);
}

/* Returns a process that is held for minutes, under a shell with a trap. */
static struct fake_process *throttle(void)
{
	struct fake_process *process;

	rig_open(&rig, THROTTLE);
	rig.task->asleep = true;
	rig.task->caught = SIGNAL_BIT(SIGUSR1);
	fake_update(rig.task);
	launch();
	storm("hog 100");
	process = run("date");
	AWAIT(count_in("events", "\"paused\"") == 1);
	assert_true(process->held);
	return process;
}

static void expect_no_hold(void)
{
	const struct fake_process *handler = run("checkpoint");

	clock_sleep_ms(SCANS_MS);
	assert_false(handler->held);
	rig_close(&rig);
}

static void rig_close_stuck(void)
{
	calls_hold(NULL);
	rig_close(&rig);
}

TEST(backoff_tells_of_a_pools_storm_and_holds_nothing)
{
	start(BACKOFF);
	for (int i = 0; i < STORM_UNHELD_ROUNDS; i++)
		assert_false(kill_command("hog 100")->held);
	AWAIT(count_in("events", "\"warned\"") == 1);
	rig_close(&rig);
	assert_int_equal(count_in("events", "\"storm"), 1);
}

TEST(throttle_holds_a_waiting_parent_too)
{
	rig_open(&rig, THROTTLE);
	rig.task->waits = true;
	fake_update(rig.task);
	launch();
	storm("hog 100");
	run("hog 100");
	AWAIT(rig.task->held);
	rig_close(&rig);
}

TEST(the_kill_of_a_held_process_does_not_lift_the_throttle)
{
	struct fake_process *held = throttle();

	held->pending = SIGNAL_BIT(SIGKILL);
	fake_update(held);
	AWAIT(!held->held);
	held = run("hog 100");
	AWAIT(held->held);
	rig_close(&rig);
}

TEST(a_signal_to_a_held_process_lets_it_go)
{
	struct fake_process *held = throttle();

	held->pending = SIGNAL_BIT(SIGUSR1);
	fake_update(held);
	AWAIT(!held->held);
	expect_no_hold();
}

TEST(a_signal_that_its_parent_cannot_take_lets_a_process_go)
{
	struct fake_process *held = throttle();

	rig.task->pending = SIGNAL_BIT(SIGUSR1);
	fake_update(rig.task);
	AWAIT(!held->held);
	expect_no_hold();
}

TEST(a_signal_from_proctrack_keeps_holds_off_for_its_handler)
{
	struct fake_process *held = throttle();

	notes_add_signal(rig.cg);
	assert_int_equal(hold_end(rig.cg), 0);
	assert_false(held->held);
	expect_no_hold();
}

TEST(a_cancel_ends_a_hold_also_after_an_earlier_sigterm)
{
	struct fake_process *held = throttle();

	assert_int_equal(
		fsetxattr(rig.cg->step_fd, "trusted.cgroup2x.term", "1", 1, 0),
		0);
	notes_add_sigterm(rig.cg);
	AWAIT(!held->held);
	expect_no_hold();
}

TEST(a_step_that_outlives_its_grace_is_held_again)
{
	struct fake_process *process;

	rig_open(&rig, THROTTLE);
	rig.step.grace_ms = 50;
	notes_add_sigterm(rig.cg);
	launch();
	storm("hog 100");
	process = run("date");
	AWAIT(process->held);
	rig_close(&rig);
}

TEST(a_stop_in_mid_storm_lets_go_and_counts_the_last_kill)
{
	struct fake_process *held = throttle();

	fake_oom(LEVEL_STEP, 1);
	AWAIT(monitor_stop(rig.monitor) == 0);
	assert_false(held->held);
	rig_close(&rig);
	assert_int_equal(capture_sum("kills"), 3);
}

TEST(a_stuck_monitor_holds_up_neither_the_count_nor_the_release)
{
	struct fake_process *held = throttle();

	calls_hold("memory.current");
	fake_oom(LEVEL_STEP, 1);
	AWAIT(calls_are_held());
	assert_int_equal(monitor_stop(rig.monitor), -ETIMEDOUT);
	assert_false(held->held);
	assert_int_equal(monitor_kills(rig.monitor), 3);
	rig_close_stuck();
	assert_int_equal(capture_sum("kills"), 3);
}

TEST(a_process_in_another_cgroup_is_never_moved)
{
	static const char *const cgroups[] = { "/job_18/step_0/user/task_0",
					       STEP_PATH "0/user/task_0",
					       STEP_PATH "/slurm",
					       STEP_PATH "/user/task_0/own" };

	rig_open(&rig, NULL);
	for (size_t i = 0; i < COUNT_OF(cgroups); i++) {
		const struct fake_process *process = fake_spawn(
			&(struct fake_process){ .cgroup = cgroups[i] });

		assert_int_equal(hold_prepare(rig.cg, process->pid), -EXDEV);
		assert_int_equal(hold_thread(rig.cg, process->pid), -EXDEV);
		assert_int_equal(hold_process(rig.cg, process->pid), -EXDEV);
	}
	rig_close(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(backoff_tells_of_a_pools_storm_and_holds_nothing),
		SCRATCH_TEST(throttle_holds_a_waiting_parent_too),
		SCRATCH_TEST(
			the_kill_of_a_held_process_does_not_lift_the_throttle),
		SCRATCH_TEST(a_signal_to_a_held_process_lets_it_go),
		SCRATCH_TEST(
			a_signal_that_its_parent_cannot_take_lets_a_process_go),
		SCRATCH_TEST(
			a_signal_from_proctrack_keeps_holds_off_for_its_handler),
		SCRATCH_TEST(
			a_cancel_ends_a_hold_also_after_an_earlier_sigterm),
		SCRATCH_TEST(a_step_that_outlives_its_grace_is_held_again),
		SCRATCH_TEST(
			a_stop_in_mid_storm_lets_go_and_counts_the_last_kill),
		SCRATCH_TEST(
			a_stuck_monitor_holds_up_neither_the_count_nor_the_release),
		SCRATCH_TEST(a_process_in_another_cgroup_is_never_moved),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
