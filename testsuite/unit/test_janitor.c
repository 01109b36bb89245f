/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor as a whole, on the fake step and a made-up clock. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "common/cgroup/stepd.h"
#include "common/cgroup/thresholds.h"
#include "common/leftovers/ledger.h"
#include "common/leftovers/pending.h"
#include "common/leftovers/thresholds.h"
#include "janitor/leftovers/search.h"
#include "janitor/leftovers/thresholds.h"
#include "janitor/steps/thresholds.h"
#include "janitor/thresholds.h"
#include "janitor/wakeup.h"
#include "support/calls.h"
#include "support/capture.h"
#include "support/cred_file.h"
#include "support/fake_slurmd.h"
#include "support/scratch.h"
#include "support/unit.h"

#define HOUR_MS (3600 * SECOND_MS)
#define SLURMS "Kill task failed"
#define OURS SLURMS ": step 17.0 has 1 stuck process"

static const struct step_timeouts defaults = { .kill_wait_ms = 30000,
					       .timeout_ms = 60000 };

static struct fake_process *spawn(bool stubborn, bool helper)
{
	return fake_spawn(&(struct fake_process){ .stubborn = stubborn,
						  .helper = helper });
}

static int calls_to_controller(void)
{
	const struct fake_controller *controller = slurmd.controller;

	return controller->job_queries + controller->reads +
	       controller->drains + controller->resumes;
}

static void cancel(void)
{
	slurmd_save(REVOKED);
	notes_add_sigterm(slurmd.cg);
}

static void restart(void)
{
	slurmd_stop();
	slurmd_run_for(SECOND_MS);
	slurmd_start();
}

/* The tasks have exited, and a leftover outlives SIGKILL. */
static struct fake_process *stick_leftover(void)
{
	struct fake_process *leftover = spawn(true, false);

	leftover->killed = true;
	fake_update(leftover);
	notes_mark_kill(slurmd.cg);
	notes_mark(slurmd.cg, MARK_WAIT);
	return leftover;
}

/* Slurm's timer fires, slurmstepd gives up, and the job ends. */
static void let_slurm_drain(int64_t after_ms)
{
	slurmd_run_for(after_ms);
	controller_drain(SLURMS);
	slurmd_run_for(1500);
	fake_exit(slurmd.stepd);
	slurmd_save(REVOKED);
	slurmd_run_for(20000);
}

static void await_next_look(void)
{
	clock_sleep_ms(slurmd.due_ms - clock_now_ms());
}

/* Returns whether the turn had that many calls. */
static bool attend_with_fault(uint64_t nth)
{
	calls_fail(nth, 1);
	slurmd_attend();
	return calls_stop_failing();
}

static void expect_drain_whatever_fails(void (*prepare)(void))
{
	bool has_failed = true;

	for (uint64_t nth = 1; has_failed; nth++) {
		prepare();
		has_failed = attend_with_fault(nth);
		slurmd_run_for(10000);
		if (slurmd.controller->resumes)
			fail_msg("resumed after %s failed", calls_failed());
	}
	assert_contains(slurmd.controller->node.reason, SLURMS);
}

TEST(a_running_job_costs_no_timer_and_no_call_while_its_slurmstepd_lives)
{
	struct fake_process *task;

	slurmd_open(&defaults);
	task = spawn(false, false);
	for (int asleep = 0; asleep <= 1; asleep++) {
		slurmd.stepd->asleep = asleep;
		fake_update(slurmd.stepd);
		slurmd_save(UNLISTED);
		slurmd_run_for(SETTLE_MS);
		assert_int_equal(slurmd.due_ms, NEVER_MS);
	}
	assert_int_equal(task->signals + calls_to_controller(), 0);
	slurmd_close();
}

static uint64_t calls_in_one_turn(void)
{
	const uint64_t before = calls_made();

	slurmd_attend();
	return calls_made() - before;
}

TEST(the_notes_of_a_healthy_end_cost_less_than_one_look_at_the_step)
{
	uint64_t for_notes;
	uint64_t before;

	slurmd_open(&defaults);
	slurmd_run_for(SETTLE_MS);
	notes_mark_kill(slurmd.cg);
	for_notes = calls_in_one_turn();
	notes_mark(slurmd.cg, MARK_WAIT);
	for_notes += calls_in_one_turn();
	notes_mark(slurmd.cg, MARK_EMPTY);
	for_notes += calls_in_one_turn();
	assert_int_equal(slurmd.due_ms, clock_now_ms() + SLOW_EXIT_MS);
	clock_sleep_ms(SLOW_EXIT_MS);
	before = calls_made();
	slurmd_attend();
	assert_true(for_notes < calls_made() - before);
	slurmd_close();
}

TEST(a_running_job_costs_no_timer_while_a_launch_holds_slurms_lock)
{
	int lock;

	slurmd_open(&defaults);
	lock = open("cgroup" SCOPE_PATH, O_RDONLY | O_CLOEXEC);
	assert_int_equal(flock(lock, LOCK_EX), 0);
	restart();
	slurmd_run_for(SETTLE_MS + SECOND_MS);
	assert_int_equal(slurmd.due_ms, NEVER_MS);
	close(lock);
	slurmd_close();
}

TEST(an_ended_job_is_killed_after_kill_wait_with_the_controller_down)
{
	for (int dead = 0; dead <= 1; dead++) {
		struct fake_process *task;

		slurmd_open(&defaults);
		task = fake_spawn(
			&(struct fake_process){ .parent = slurmd.stepd->pid });
		slurmd.controller->is_down = true;
		if (dead)
			fake_exit(slurmd.stepd);
		slurmd_save(REVOKED);
		/* A slurmstepd that lives gets KillWait to send SIGTERM. */
		slurmd_run_for(dead ? 0 : 30000);
		assert_int_equal(task->signals, 2);
		slurmd_run_for(31999);
		assert_false(task->gone);
		slurmd_run_for(1);
		assert_true(task->gone);
		assert_int_equal(calls_to_controller(), 0);
		slurmd_close();
	}
}

TEST(a_sigterm_that_could_not_be_sent_starts_no_kill_wait)
{
	struct fake_process *task;

	slurmd_open(&defaults);
	task = spawn(false, false);
	fake_exit(slurmd.stepd);
	remove_all(TASK_DIR "/cgroup.procs");
	put(TASK_DIR "/cgroup.procs/unreadable", "");
	slurmd_save(REVOKED);
	slurmd_run_for(40000);
	assert_int_equal(task->signals, 0);
	remove_all(TASK_DIR "/cgroup.procs");
	spawn(false, false);
	slurmd_run_for(30000);
	assert_int_equal(task->signals, 2);
	slurmd_run_for(5000);
	assert_true(task->gone);
	slurmd_close();
}

TEST(no_fault_has_the_slurmstepd_of_a_stock_step_taken_for_dead)
{
	struct fake_process *task;
	bool has_failed = true;

	slurmd_open(&defaults);
	fremovexattr(slurmd.cg->step_fd, "trusted.cgroup2x.owner");
	task = spawn(false, false);
	notes_mark(slurmd.cg, MARK_JOB_OVER);
	for (uint64_t nth = 1; has_failed; nth++) {
		slurmd_stop();
		slurmd_start();
		has_failed = attend_with_fault(nth);
		assert_int_equal(task->signals, 0);
	}
	slurmd_run_for(HOUR_MS);
	assert_true(task->gone);
	slurmd_close();
}

TEST(a_stock_step_loses_the_notes_of_an_earlier_run_and_keeps_its_own)
{
	const struct listener_note written = { .pid = 1, .fd = 9, .inode = 7 };
	struct listener_note listener;

	slurmd_open(&defaults);
	notes_mark_at(slurmd.cg, MARK_WAIT, 999);
	notes_mark_at(slurmd.cg, MARK_WARNED, 1001);
	notes_write_listener(slurmd.cg, &written);
	notes_write_hold(slurmd.cg, &(struct hold_note){ 5, 1001 });
	notes_clear_before(slurmd.cg, 1000);
	assert_int_equal(notes_mark_ms(slurmd.cg, MARK_WAIT), 0);
	assert_int_equal(notes_mark_ms(slurmd.cg, MARK_WARNED), 1001);
	assert_true(notes_read_listener(slurmd.cg, "0", &listener));
	assert_int_equal(notes_read_hold(slurmd.cg).past_ms, 5);

	notes_write_hold(slurmd.cg, &(struct hold_note){ .since_ms = 999 });
	notes_clear_before(slurmd.cg, 1000);
	assert_false(notes_has_hold(slurmd.cg));
	slurmd_close();
}

TEST(a_job_cannot_put_off_its_end_with_more_sigterms)
{
	struct fake_process *task;

	slurmd_open(&defaults);
	task = spawn(false, false);
	cancel();
	slurmd_run_for(20000);
	notes_add_sigterm(slurmd.cg);
	slurmd_run_for(13000);
	assert_true(task->gone);
	slurmd_close();
}

TEST(the_end_of_a_job_is_remembered_when_slurmd_has_forgotten_it)
{
	struct fake_process *task;

	slurmd_open(&defaults);
	task = spawn(false, false);
	cancel();
	slurmd_run_for(20000);
	slurmd_save(UNLISTED);
	restart();
	slurmd_run_for(11000);
	assert_true(task->gone);
	assert_int_equal(calls_to_controller(), 0);
	slurmd_close();
}

TEST(a_step_with_no_slurmstepd_is_asked_about_for_as_long_as_it_lasts)
{
	for (int is_down = 0; is_down <= 1; is_down++) {
		struct fake_process *task;

		slurmd_open(&defaults);
		slurmd_save(LISTED);
		task = spawn(false, false);
		fake_exit(slurmd.stepd);
		slurmd.controller->is_down = is_down;
		slurmd_run_for(HOUR_MS);
		assert_in_range(slurmd.controller->job_queries, 15, 26);
		assert_int_equal(task->signals, 0);
		slurmd.controller->is_down = false;
		slurmd.controller->job_is_over = true;
		slurmd_run_for(RETRY_CAP_MS + 32000);
		assert_true(task->gone);
		slurmd_close();
	}
}

TEST(with_no_slurmstepd_sigterm_goes_to_a_script_and_not_to_its_children)
{
	struct fake_process *script;
	struct fake_process *child;

	slurmd_open(&defaults);
	script = fake_spawn(&(struct fake_process){ .parent = 1 });
	child = fake_spawn(&(struct fake_process){ .parent = script->pid });
	fake_exit(slurmd.stepd);
	slurmd_save(REVOKED);
	slurmd_run_for(30000);
	assert_int_equal(script->signals, 2);
	assert_int_equal(child->signals, 0);
	slurmd_close();
}

TEST(a_list_that_is_not_understood_is_logged_once_and_costs_no_timer)
{
	slurmd_open(&defaults);
	for (int saves = 0; saves < 3; saves++) {
		unlink(CRED_FILE);
		put_bytes(CRED_FILE, (uint8_t[10]){ 47 }, 10);
		slurmd_run_for(SETTLE_MS);
		assert_int_equal(slurmd.due_ms, NEVER_MS);
	}
	slurmd_close();
	assert_int_equal(count_in("log", "its layout is that of a newer Slurm"),
			 1);
}

TEST(a_new_run_is_not_ended_by_the_revocation_of_the_last)
{
	struct fake_process *task;

	slurmd_open(&defaults);
	fake_exit(slurmd.stepd);
	slurmd_save(REVOKED);
	slurmd_run_for(500);
	slurmd_launch(&defaults);
	task = spawn(false, false);
	slurmd_run_for(HOUR_MS);
	assert_int_equal(calls_to_controller(), 1);
	restart();
	slurmd_run_for(HOUR_MS);
	assert_int_equal(task->signals, 0);
	slurmd_close();
}

/* Launch a second run, while the list has the first run's revocation. */
static void expect_new_run_to_outlive_a_slow_save(bool has_read_a_list)
{
	struct fake_process *task;

	slurmd_open(&defaults);
	if (!has_read_a_list)
		slurmd_stop();
	slurmd_save(REVOKED);
	/* slurmd unlinks the old file before it links the new one. */
	assert_int_equal(rename(CRED_FILE, CRED_FILE ".new"), 0);
	fake_exit(slurmd.stepd);
	slurmd_claim(&defaults);
	task = spawn(false, false);
	if (!has_read_a_list)
		slurmd_start();
	slurmd_run_for(SECOND_MS);
	assert_int_equal(rename(CRED_FILE ".new", CRED_FILE), 0);
	slurmd_run_for(HOUR_MS);
	assert_int_equal(task->signals, 0);
	assert_int_equal(slurmd.due_ms, NEVER_MS);
	slurmd_close();
	assert_int_equal(count_in("log", "cannot read"), 0);
}

TEST(a_list_that_slurmd_is_replacing_is_not_taken_for_an_empty_one)
{
	expect_new_run_to_outlive_a_slow_save(false);
}

TEST(a_list_that_slurmd_is_replacing_is_not_taken_for_the_old_one)
{
	expect_new_run_to_outlive_a_slow_save(true);
}

TEST(no_fault_has_a_new_run_overlooked)
{
	bool has_failed = true;

	for (uint64_t nth = 1; has_failed; nth++) {
		struct fake_process *task;

		slurmd_open(&defaults);
		calls_spare("fgetxattr");
		fake_exit(slurmd.stepd);
		slurmd_run_for(SETTLE_MS);
		slurmd_claim(&defaults);
		task = spawn(false, false);
		has_failed = attend_with_fault(nth);
		slurmd_run_for(10000);
		fake_exit(slurmd.stepd);
		slurmd_save(REVOKED);
		slurmd_run_for(40000);
		if (!task->gone)
			fail_msg("overlooked after %s failed", calls_failed());
		slurmd_close();
	}
}

TEST(a_drain_is_explained_once_and_lifted_even_by_a_later_slurmd)
{
	struct fake_process *leftover;

	slurmd_open(&defaults);
	leftover = stick_leftover();
	let_slurm_drain(60500);
	assert_contains(slurmd.controller->node.reason, OURS);
	assert_contains(slurmd.controller->stored, OURS);
	assert_int_equal(calls_to_controller(), 7);
	slurmd_run_for(HOUR_MS);
	/* One read for each still_drained record. */
	assert_int_equal(calls_to_controller(), 7 + 3);
	restart();
	slurmd_run_for(HOUR_MS);
	assert_int_equal(slurmd.controller->resumes, 0);
	fake_exit(leftover);
	slurmd_run_for(0);
	assert_false(slurmd.controller->node.drained);
	assert_int_equal(slurmd.controller->drains, 1);
	slurmd_close();
	assert_int_equal(count_in("events", "\"unkillable\""), 1);
}

TEST(a_step_that_has_gone_is_blamed_until_its_reason_is_written)
{
	struct fake_process *leftover;

	slurmd_open(&defaults);
	leftover = stick_leftover();
	slurmd_run_for(59500);
	controller_drain(SLURMS);
	fake_exit(leftover);
	fake_exit(slurmd.stepd);
	slurmd_save(REVOKED);
	remove_all("cgroup" SCOPE_PATH "/job_17");
	slurmd.controller->refuses_writes = true;
	slurmd_run_for(60000);
	assert_string_equal(slurmd.controller->node.reason, SLURMS);
	slurmd.controller->refuses_writes = false;
	/* Its job has had its search for leftovers, and gets no second one. */
	for (int seconds = 0; seconds < 60; seconds++) {
		assert_false(pending_exists("spool", 17));
		slurmd_run_for(SECOND_MS);
	}
	assert_contains(slurmd.controller->stored, OURS);
	assert_false(slurmd.controller->node.drained);
	assert_int_equal(slurmd.due_ms, NEVER_MS);
	slurmd_close();
}

TEST(a_spared_epilog_is_timed_from_one_kill_whatever_janitor_follows)
{
	int64_t due_ms;

	slurmd_open(&defaults);
	fake_spawn(
		&(struct fake_process){ .in_epilog = true, .dumping = true });
	notes_mark_kill(slurmd.cg);
	fake_exit(slurmd.stepd);
	slurmd_run_for(HOUR_MS);
	slurmd_save(REVOKED);
	due_ms = clock_now_ms() + defaults.kill_wait_ms + KILL_DELAY_MS +
		 defaults.timeout_ms;
	slurmd_run_for(60000);
	restart();
	slurmd_run_for(HOUR_MS);
	assert_in_range(slurmd.controller->first_drain_ms, due_ms,
			due_ms + SECOND_MS);
	restart();
	slurmd_run_for(HOUR_MS);
	assert_int_equal(slurmd.controller->resumes, 0);
	slurmd_close();
	assert_int_equal(count_in("events", "sent SIGKILL to 1 process"), 1);
}

TEST(an_epilog_that_a_kill_at_the_jobs_end_has_spared_is_no_slow_exit)
{
	struct fake_process *epilog;

	slurmd_open(&defaults);
	cancel();
	slurmd_run_for(SECOND_MS);
	notes_mark_kill(slurmd.cg);
	epilog = fake_spawn(
		&(struct fake_process){ .in_epilog = true, .stubborn = true });
	slurmd_run_for(defaults.kill_wait_ms + KILL_DELAY_MS - 500);
	assert_true(epilog->killed);
	fake_exit(epilog);
	slurmd_run_for(HOUR_MS);
	slurmd_close();
	assert_int_equal(count_in("events", "sent SIGKILL to 1 process"), 1);
	assert_int_equal(count_in("events", "\"slow_exit\""), 0);
}

TEST(slurms_timer_is_expected_from_the_kill_that_has_spared_an_epilog)
{
	slurmd_open(&defaults);
	cancel();
	slurmd_run_for(SECOND_MS);
	notes_mark_kill(slurmd.cg);
	fake_spawn(
		&(struct fake_process){ .in_epilog = true, .stubborn = true });
	slurmd_run_for(defaults.timeout_ms + 500);
	controller_drain(SLURMS);
	slurmd_run_for(1500);
	assert_contains(slurmd.controller->node.reason, OURS);
	slurmd_close();
}

TEST(a_thread_that_has_only_run_has_made_no_progress)
{
	struct text dir = { 0 };
	pid_t pid;

	slurmd_open(&defaults);
	pid = stick_leftover()->pid;
	slurmd_run_for(10000);
	text_add(&dir, "cgroup/proc/%d", pid);
	put_live(dir.str, "status",
		 "Name:\tdd\nState:\tD\nTgid:\t%d\nShdPnd:\t100\n"
		 "voluntary_ctxt_switches:\t9\n",
		 pid);
	let_slurm_drain(50500);
	slurmd_close();
	assert_int_equal(count_in("events", "\"progress\":false"), 1);
}

TEST(a_step_keeps_the_timeout_that_it_was_launched_with)
{
	static const int64_t timeouts_ms[] = { 1000, 15000 };

	for (size_t i = 0; i < COUNT_OF(timeouts_ms); i++) {
		struct fake_process *leftover;

		slurmd_open(&(struct step_timeouts){ .timeout_ms =
							     timeouts_ms[i] });
		slurmd.config.timeouts.timeout_ms = 30000;
		restart();
		controller_drain("bad dimm");
		leftover = stick_leftover();
		let_slurm_drain(timeouts_ms[i] + 100);
		fake_exit(leftover);
		slurmd_run_for(HOUR_MS);
		assert_string_equal(slurmd.controller->node.reason, "bad dimm");
		slurmd_close();
	}
}

TEST(a_step_of_release_0_1_0_gets_the_present_timeouts)
{
	slurmd_open(&defaults);
	fake_exit(slurmd.stepd);
	slurmd_launch(NULL);
	stick_leftover();
	slurmd_run_for(64999);
	assert_int_equal(slurmd.controller->drains, 0);
	slurmd_run_for(1);
	assert_int_equal(slurmd.controller->drains, 1);
	slurmd_close();
}

TEST(a_drain_that_came_unseen_is_explained_and_not_lifted)
{
	struct fake_process *leftover;

	slurmd_open(&defaults);
	leftover = stick_leftover();
	slurmd_run_for(58000);
	slurmd_stop();
	let_slurm_drain(10000);
	slurmd_start();
	slurmd_run_for(10000);
	fake_exit(leftover);
	slurmd_run_for(HOUR_MS);
	assert_contains(slurmd.controller->node.reason, OURS);
	assert_contains(get("log"), "will not be resumed automatically");
	slurmd_close();
}

TEST(what_an_earlier_run_left_is_stuck_until_it_exits)
{
	struct fake_process *leftover;
	struct fake_process *task;

	slurmd_open(&defaults);
	leftover = stick_leftover();
	let_slurm_drain(60500);
	notes_write_earlier_run(
		slurmd.cg,
		&(struct earlier_run_note){
			.killed_ms = notes_read_kill(slurmd.cg).first_ms });
	slurmd_launch(&defaults);
	task = spawn(false, false);
	slurmd_run_for(HOUR_MS);
	calls_spare("fgetxattr");
	expect_drain_whatever_fails(await_next_look);
	expect_drain_whatever_fails(restart);
	slurmd_run_for(HOUR_MS);
	assert_int_equal(count_in("events", "\"slow_exit\""), 0);
	assert_int_equal(slurmd.controller->resumes, 0);
	fake_exit(leftover);
	slurmd_run_for(0);
	assert_int_equal(count_in("events", "\"slow_exit\""), 1);
	assert_int_equal(count_in("events", "\"unkillable\""), 1);
	assert_int_equal(notes_read_earlier_run(slurmd.cg).killed_ms, 0);
	assert_int_equal(slurmd.controller->resumes, 1);
	assert_int_equal(task->signals, 0);
	slurmd_close();
}

static void end_step_and_job(void)
{
	notes_mark_kill(slurmd.cg);
	notes_mark(slurmd.cg, MARK_WAIT);
	notes_mark(slurmd.cg, MARK_EMPTY);
	slurmd_save(REVOKED);
}

TEST(a_helper_gets_the_timeout_and_one_that_resists_gets_another)
{
	struct fake_process *helper;

	slurmd_open(&defaults);
	helper = spawn(true, true);
	end_step_and_job();
	fake_exit(slurmd.stepd);
	slurmd_run_for(59999);
	assert_false(helper->killed);
	slurmd_run_for(60000);
	assert_true(helper->killed);
	assert_int_equal(slurmd.controller->drains, 0);
	slurmd_run_for(1);
	assert_contains(slurmd.controller->node.reason, "pid 5000001 (worker)");
	slurmd_close();
}

TEST(a_helper_is_timed_from_one_kill_whatever_janitor_follows)
{
	int64_t due_ms;

	slurmd_open(&defaults);
	spawn(true, true);
	end_step_and_job();
	fake_exit(slurmd.stepd);
	due_ms = clock_now_ms() + 2 * defaults.timeout_ms;
	slurmd_run_for(90000);
	restart();
	slurmd_run_for(HOUR_MS);
	assert_in_range(slurmd.controller->first_drain_ms, due_ms,
			due_ms + SECOND_MS);
	restart();
	slurmd_run_for(HOUR_MS);
	assert_int_equal(slurmd.controller->resumes, 0);
	slurmd_close();
	assert_int_equal(count_in("events", "sent SIGKILL to 1 helper"), 1);
}

/* The job forks just before each listing of its processes, until its kill. */
static void fork_before_listing(const char *name)
{
	if (strcmp(name, "cgroup.procs") != 0)
		return;
	calls_on_open(NULL);
	spawn(false, false);
	calls_on_open(fork_before_listing);
}

TEST(a_process_that_the_job_has_just_forked_is_not_taken_for_a_helper)
{
	const struct fake_process *task;

	slurmd_open(&(struct step_timeouts){ .kill_wait_ms = 5000,
					     .timeout_ms = 6000 });
	task = spawn(false, false);
	fake_exit(slurmd.stepd);
	slurmd_save(REVOKED);
	slurmd_run_for(6999);
	assert_false(task->killed);
	calls_on_open(fork_before_listing);
	slurmd_run_for(1);
	calls_on_open(NULL);
	assert_true(task->killed);
	slurmd_close();
	assert_int_equal(count_in("events", "sent SIGKILL to"), 1);
}

TEST(a_process_that_the_kernel_does_not_list_is_named_and_keeps_its_drain)
{
	struct fake_process *stuck;

	slurmd_open(&defaults);
	stuck = fake_spawn(&(struct fake_process){
		.unlisted = true, .exiting = true, .stubborn = true });
	notes_mark_kill(slurmd.cg);
	notes_mark(slurmd.cg, MARK_WAIT);
	let_slurm_drain(60500);
	assert_contains(slurmd.controller->node.reason,
			OURS ": pid 5000001 (worker)");
	slurmd_run_for(HOUR_MS);
	expect_drain_whatever_fails(await_next_look);
	fake_exit(stuck);
	slurmd_run_for(HOUR_MS);
	assert_int_equal(slurmd.controller->resumes, 1);
	slurmd_close();
}

TEST(a_new_janitors_kill_of_a_helper_keeps_the_drain_for_a_leftover)
{
	slurmd_open(&defaults);
	spawn(true, true);
	stick_leftover();
	let_slurm_drain(60500);
	slurmd_run_for(HOUR_MS);
	expect_drain_whatever_fails(restart);
	slurmd_close();
}

static void restart_beside_a_new_helper(void)
{
	slurmd_stop();
	fake_forget_last();
	spawn(false, true);
	slurmd_start();
}

TEST(the_drain_for_a_blocked_slurmstepd_is_kept_whatever_fails)
{
	slurmd_open(&defaults);
	slurmd.stepd->asleep = false;
	fake_update(slurmd.stepd);
	cancel();
	slurmd_run_for(HOUR_MS);
	/* A note that cannot be read counts as absent. */
	calls_spare("fgetxattr");
	expect_drain_whatever_fails(await_next_look);
	spawn(false, true);
	expect_drain_whatever_fails(restart_beside_a_new_helper);
	slurmd_run_for(HOUR_MS);
	assert_int_equal(slurmd.controller->resumes, 0);
	slurmd_close();
}

TEST(an_epilog_in_the_job_is_left_alone_and_so_is_a_slurmstepd_that_waits)
{
	struct fake_process *epilog;

	slurmd_open(&(struct step_timeouts){ .timeout_ms = 60000,
					     .epilog_in_job = true });
	epilog = spawn(false, true);
	end_step_and_job();
	slurmd_run_for(HOUR_MS);
	assert_int_equal(epilog->signals + slurmd.stepd->signals, 0);
	assert_int_equal(calls_to_controller(), 0);
	slurmd_close();
}

TEST(a_slurmstepd_that_the_kernel_holds_drains_the_node_on_time)
{
	slurmd_open(&defaults);
	slurmd.stepd->asleep = false;
	fake_update(slurmd.stepd);
	cancel();
	slurmd_run_for(97000);
	assert_contains(slurmd.controller->node.reason, "(slurmstepd)");
	assert_int_equal(slurmd.stepd->signals, 0);
	slurmd_close();
}

TEST(a_core_dump_is_spared)
{
	struct fake_process *dumper;

	slurmd_open(&defaults);
	dumper = fake_spawn(&(struct fake_process){ .dumping = true });
	cancel();
	slurmd_run_for(90000);
	assert_int_equal(dumper->signals, 0);
	slurmd_close();
}

TEST(a_controller_that_hangs_gets_one_call_and_holds_no_kill_up)
{
	struct fake_process *task;

	slurmd_open(&defaults);
	stick_leftover();
	slurmd_run_for(56000);
	task = spawn(false, false);
	slurmd.controller->hangs = true;
	slurmd_save(REVOKED);
	for (int second = 0; second <= 32; second++) {
		slurmd_attend();
		clock_sleep_ms(SECOND_MS);
	}
	assert_true(task->gone);
	slurmd_stop();
	assert_int_equal(calls_to_controller(), 1);
	slurmd_close();
}

TEST(a_drain_is_on_record_although_its_janitor_died_before_the_answer)
{
	slurmd_open(&defaults);
	stick_leftover();
	slurmd_run_for(64000);
	clock_sleep_ms(1000);
	while (!slurmd.controller->drains) {
		slurmd_attend();
		wait(NULL);
	}
	restart();
	assert_int_equal(count_in("events", "\"drain\""), 0);
	slurmd_run_for(HOUR_MS);
	assert_int_equal(count_in("events", "\"drain\""), 1);
	slurmd_close();
}

TEST(jobs_that_await_a_search_are_saved_at_once_and_bounded_without_a_list)
{
	struct context context = { .reporter = capture_directly() };
	struct tracked_steps none = TAILQ_HEAD_INITIALIZER(none);
	struct tracked_step *step = tracked_step_create("");
	struct leftover_search search = { 0 };
	struct json_object *saved;

	slurmd_open(&defaults);
	slurmd_stop();
	saved = ledger_read("spool", "job");
	assert_non_null(json_object_object_get(saved, "job.17"));
	json_object_put(saved);
	context.config = slurmd.config;
	step->identity.has_owner = true;
	for (uint32_t id = 100; id < 100 + 2 * LEDGER_ENTRIES_MAX; id++) {
		step->source.job_id = id;
		leftovers_note_step(&search, step, &context);
	}
	leftovers_run_due(&search, &none, NULL, &context);
	saved = ledger_read("spool", "job");
	assert_int_equal(json_object_object_length(saved), LEDGER_ENTRIES_MAX);
	json_object_put(saved);
	leftovers_clear(&search, &context);
	free(step);
	slurmd_close();
}

TEST(a_search_whose_child_cannot_start_is_tried_again)
{
	struct context context = { .reporter = capture_directly(),
				   .epoll_fd = -EBADF };
	struct tracked_steps none = TAILQ_HEAD_INITIALIZER(none);
	struct tracked_step *step = tracked_step_create("");
	struct leftover_search search = { 0 };

	slurmd_open(&defaults);
	slurmd_stop();
	remove_all("spool");
	assert_int_equal(mkdir("spool", 0700), 0);
	put("cgroup/system.slice/atd.service/cgroup.procs", "77\n");
	put("cgroup/proc/77/status",
	    "Name:\tsh\nState:\tS\nTgid:\t77\nUid:\t1000\n");
	context.config = slurmd.config;
	step->identity.has_owner = true;
	step->source = (struct event_source){ .job_id = 18, .uid = 1000 };
	step->facts.history.job_over_ms = clock_now_ms();
	leftovers_note_step(&search, step, &context);
	for (int i = 0; i < 3; i++) {
		assert_int_equal(
			leftovers_run_due(&search, &none, NULL, &context),
			clock_now_ms() + LEFTOVER_WAIT_MS);
		clock_sleep_ms(LEFTOVER_WAIT_MS);
	}
	assert_int_equal(count_in("log", "will keep trying"), 1);
	assert_true(pending_exists("spool", 18));

	context.epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	leftovers_run_due(&search, &none, NULL, &context);
	assert_non_null(search.searched);
	while (wait(NULL) > 0)
		continue;
	wakeup_deliver(&context);
	assert_int_equal(leftovers_run_due(&search, &none, NULL, &context),
			 NEVER_MS);
	assert_false(pending_exists("spool", 18));
	leftovers_clear(&search, &context);
	close(context.epoll_fd);
	free(step);
	slurmd_close();
}

/* Process 77's stat cannot be read, and that alone would count as alive. */
static bool is_taken_for_slurmstepd(const char *name, const char *uids)
{
	proc_set_root(".");
	put("77/stat/unreadable", "");
	put_live("77", "status",
		 "Name:\t%s\nState:\tD\nTgid:\t77\nUid:\t%s\nVmSize:\t4 kB\n",
		 name, uids);
	return stepd_lives(&(struct step_owner){ .stepd = 77 });
}

TEST(slurmstepd_is_known_by_its_saved_uid_and_not_by_its_name)
{
	assert_false(is_taken_for_slurmstepd("slurmstepd", "9\t9\t9\t9"));
	assert_true(is_taken_for_slurmstepd("other", "0\t9\t0\t9"));
	/* So it is while it opens a terminal. */
	assert_true(is_taken_for_slurmstepd("other", "9\t9\t0\t9"));
}

TEST(a_tree_that_cannot_be_seen_is_an_error_and_no_ground_for_a_resume)
{
	slurmd_open(&defaults);
	stick_leftover();
	let_slurm_drain(60500);
	text_copy(slurmd.config.layout.mount,
		  sizeof(slurmd.config.layout.mount), "elsewhere");
	restart();
	slurmd_run_for(HOUR_MS);
	assert_int_equal(slurmd.controller->resumes, 0);
	assert_int_equal(count_in("log", "error: cgroup2x: the janitor cannot "
					 "see Slurm's cgroups under elsewhere"),
			 1);
	slurmd_close();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(
			a_process_that_the_kernel_does_not_list_is_named_and_keeps_its_drain),
		SCRATCH_TEST(
			a_running_job_costs_no_timer_and_no_call_while_its_slurmstepd_lives),
		SCRATCH_TEST(
			a_running_job_costs_no_timer_while_a_launch_holds_slurms_lock),
		SCRATCH_TEST(
			the_notes_of_a_healthy_end_cost_less_than_one_look_at_the_step),
		SCRATCH_TEST(
			an_ended_job_is_killed_after_kill_wait_with_the_controller_down),
		SCRATCH_TEST(
			a_sigterm_that_could_not_be_sent_starts_no_kill_wait),
		SCRATCH_TEST(
			no_fault_has_the_slurmstepd_of_a_stock_step_taken_for_dead),
		SCRATCH_TEST(
			a_stock_step_loses_the_notes_of_an_earlier_run_and_keeps_its_own),
		SCRATCH_TEST(a_job_cannot_put_off_its_end_with_more_sigterms),
		SCRATCH_TEST(
			the_end_of_a_job_is_remembered_when_slurmd_has_forgotten_it),
		SCRATCH_TEST(
			a_step_with_no_slurmstepd_is_asked_about_for_as_long_as_it_lasts),
		SCRATCH_TEST(
			with_no_slurmstepd_sigterm_goes_to_a_script_and_not_to_its_children),
		SCRATCH_TEST(
			a_list_that_is_not_understood_is_logged_once_and_costs_no_timer),
		SCRATCH_TEST(
			a_new_run_is_not_ended_by_the_revocation_of_the_last),
		SCRATCH_TEST(
			a_drain_is_explained_once_and_lifted_even_by_a_later_slurmd),
		SCRATCH_TEST(
			a_step_that_has_gone_is_blamed_until_its_reason_is_written),
		SCRATCH_TEST(
			a_spared_epilog_is_timed_from_one_kill_whatever_janitor_follows),
		SCRATCH_TEST(a_thread_that_has_only_run_has_made_no_progress),
		SCRATCH_TEST(
			a_step_keeps_the_timeout_that_it_was_launched_with),
		SCRATCH_TEST(a_step_of_release_0_1_0_gets_the_present_timeouts),
		SCRATCH_TEST(
			a_drain_that_came_unseen_is_explained_and_not_lifted),
		SCRATCH_TEST(what_an_earlier_run_left_is_stuck_until_it_exits),
		SCRATCH_TEST(
			a_helper_gets_the_timeout_and_one_that_resists_gets_another),
		SCRATCH_TEST(
			an_epilog_in_the_job_is_left_alone_and_so_is_a_slurmstepd_that_waits),
		SCRATCH_TEST(
			a_slurmstepd_that_the_kernel_holds_drains_the_node_on_time),
		SCRATCH_TEST(a_core_dump_is_spared),
		SCRATCH_TEST(
			a_process_that_the_job_has_just_forked_is_not_taken_for_a_helper),
		SCRATCH_TEST(
			a_list_that_slurmd_is_replacing_is_not_taken_for_an_empty_one),
		SCRATCH_TEST(
			a_list_that_slurmd_is_replacing_is_not_taken_for_the_old_one),
		SCRATCH_TEST(no_fault_has_a_new_run_overlooked),
		SCRATCH_TEST(
			slurms_timer_is_expected_from_the_kill_that_has_spared_an_epilog),
		SCRATCH_TEST(
			the_drain_for_a_blocked_slurmstepd_is_kept_whatever_fails),
		SCRATCH_TEST(
			an_epilog_that_a_kill_at_the_jobs_end_has_spared_is_no_slow_exit),
		SCRATCH_TEST(
			a_helper_is_timed_from_one_kill_whatever_janitor_follows),
		SCRATCH_TEST(
			a_new_janitors_kill_of_a_helper_keeps_the_drain_for_a_leftover),
		SCRATCH_TEST(
			a_controller_that_hangs_gets_one_call_and_holds_no_kill_up),
		SCRATCH_TEST(
			a_drain_is_on_record_although_its_janitor_died_before_the_answer),
		SCRATCH_TEST(
			jobs_that_await_a_search_are_saved_at_once_and_bounded_without_a_list),
		SCRATCH_TEST(a_search_whose_child_cannot_start_is_tried_again),
		SCRATCH_TEST(
			slurmstepd_is_known_by_its_saved_uid_and_not_by_its_name),
		SCRATCH_TEST(
			a_tree_that_cannot_be_seen_is_an_error_and_no_ground_for_a_resume),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
