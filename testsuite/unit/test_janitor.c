/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor as a whole, on the fake step and a made-up clock. */
#include <fcntl.h>
#include <sys/file.h>

#include "common/thresholds.h"
#include "support/calls.h"
#include "support/fake_slurmd.h"
#include "support/scratch.h"
#include "support/unit.h"

#define HOUR_MS (3600 * SECOND_MS)
#define SLURMS "Kill task failed"
#define OURS SLURMS ": step 17.0 has 1 stuck process"
/* Each takes a janitor through some minutes. */
#define HISTORIES 100

static const struct step_terms defaults = { .kill_wait_ms = 30000,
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
	notes_mark(slurmd.cg, NOTE_KILL);
	notes_mark(slurmd.cg, NOTE_WAIT);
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

TEST(a_running_job_costs_no_timer_and_no_call_whatever_its_slurmstepd_does)
{
	struct fake_process *task;

	slurmd_open(&defaults);
	task = spawn(false, false);
	for (int fate = 0; fate < 3; fate++) {
		slurmd.stepd->asleep = fate == 0;
		fake_update(slurmd.stepd);
		if (fate == 2)
			fake_exit(slurmd.stepd);
		slurmd_save(UNLISTED);
		slurmd_run_for(SETTLE_MS);
		assert_int_equal(slurmd.due_ms, NEVER_MS);
	}
	assert_int_equal(task->signals + calls_to_controller(), 0);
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
		task = spawn(false, false);
		slurmd.controller->is_down = true;
		if (dead)
			fake_exit(slurmd.stepd);
		slurmd_save(REVOKED);
		slurmd_run_for(31999);
		assert_false(task->gone);
		slurmd_run_for(1);
		assert_true(task->gone);
		assert_int_equal(calls_to_controller(), 0);
		slurmd_close();
	}
}

TEST(the_end_of_a_job_is_remembered_when_slurmd_has_forgotten_it)
{
	struct fake_process *task;

	slurmd_open(&defaults);
	task = spawn(false, false);
	slurmd_save(REVOKED);
	slurmd_run_for(20000);
	slurmd_save(UNLISTED);
	restart();
	slurmd_run_for(11000);
	assert_true(task->gone);
	assert_int_equal(calls_to_controller(), 0);
	slurmd_close();
}

TEST(a_job_that_slurmd_does_not_list_is_asked_about_until_one_answer_comes)
{
	struct fake_process *task;
	int queries;

	slurmd_open(&defaults);
	task = spawn(false, false);
	fake_exit(slurmd.stepd);
	slurmd.controller->is_down = true;
	restart();
	slurmd_run_for(HOUR_MS);
	queries = slurmd.controller->job_queries;
	assert_in_range(queries, 15, 26);
	slurmd.controller->is_down = false;
	slurmd_run_for(HOUR_MS);
	assert_int_equal(slurmd.controller->job_queries, queries + 1);
	assert_false(task->gone);

	slurmd.controller->job_is_over = true;
	restart();
	slurmd_run_for(35000);
	assert_true(task->gone);
	slurmd_close();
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
	restart();
	slurmd_run_for(HOUR_MS);
	assert_int_equal(task->signals + calls_to_controller(), 0);
	slurmd_close();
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

		slurmd_open(
			&(struct step_terms){ .timeout_ms = timeouts_ms[i] });
		slurmd.site.terms.timeout_ms = 30000;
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
	notes_mark_at(slurmd.cg, NOTE_EARLIER_RUN,
		      notes_time_ms(slurmd.cg, NOTE_KILL));
	slurmd_launch(&defaults);
	task = spawn(false, false);
	slurmd_run_for(HOUR_MS);
	restart();
	slurmd_run_for(HOUR_MS);
	assert_int_equal(count_in("events", "\"slow_exit\""), 0);
	assert_int_equal(slurmd.controller->resumes, 0);
	fake_exit(leftover);
	slurmd_run_for(0);
	assert_int_equal(count_in("events", "\"slow_exit\""), 1);
	assert_int_equal(count_in("events", "\"unkillable\""), 1);
	assert_int_equal(notes_time_ms(slurmd.cg, NOTE_EARLIER_RUN), 0);
	assert_int_equal(slurmd.controller->resumes, 1);
	assert_int_equal(task->signals, 0);
	slurmd_close();
}

static void end_step_and_job(void)
{
	notes_mark(slurmd.cg, NOTE_KILL);
	notes_mark(slurmd.cg, NOTE_WAIT);
	notes_mark(slurmd.cg, NOTE_EMPTY);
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

TEST(an_epilog_in_the_job_is_left_alone_and_so_is_a_slurmstepd_that_waits)
{
	struct fake_process *epilog;

	slurmd_open(&(struct step_terms){ .timeout_ms = 60000,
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
	slurmd_save(REVOKED);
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
	slurmd_save(REVOKED);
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

TEST(a_tree_that_cannot_be_seen_is_an_error_and_no_ground_for_a_resume)
{
	slurmd_open(&defaults);
	stick_leftover();
	let_slurm_drain(60500);
	text_copy(slurmd.site.layout.mount, sizeof(slurmd.site.layout.mount),
		  "elsewhere");
	restart();
	slurmd_run_for(HOUR_MS);
	assert_int_equal(slurmd.controller->resumes, 0);
	assert_int_equal(count_in("log", "error: cgroup2x: the janitor cannot "
					 "see Slurm's cgroups under elsewhere"),
			 1);
	slurmd_close();
}

/* The second at which each thing happens, if it is within the history. */
struct history {
	struct step_terms terms;
	int64_t job_ends, stepd_dies, stepd_kills, timer_fires, task_is_let_go;
	int64_t admin_drains, slurmd_stops, slurmd_starts;
};

static struct history draw_history(uint64_t seed, int64_t length)
{
	struct history made = { 0 };

	made.terms.kill_wait_ms = draw(&seed, 0, 30) * SECOND_MS;
	made.terms.timeout_ms = draw(&seed, 1, 40) * SECOND_MS;
	made.job_ends = draw(&seed, 1, 30);
	made.stepd_dies = draw(&seed, 0, 2 * length);
	made.stepd_kills = draw(&seed, 0, 2) ?
				   made.job_ends + MAX(made.terms.kill_wait_ms,
						       KILL_WAIT_MIN_MS) /
							   SECOND_MS :
				   length;
	made.timer_fires = made.stepd_kills +
			   made.terms.timeout_ms / SECOND_MS +
			   (draw(&seed, 0, 3) ? 0 : draw(&seed, 1, 30));
	made.task_is_let_go = draw(&seed, 0, length);
	made.admin_drains = draw(&seed, 0, 2 * length);
	made.slurmd_stops = draw(&seed, 0, 2 * length);
	made.slurmd_starts = made.slurmd_stops + draw(&seed, 1, 20);
	return made;
}

/* Returns whether the node is out of service on an administrator's account. */
static bool play(const struct history *history, int64_t second,
		 struct fake_process *task, bool is_admins)
{
	bool acts = !slurmd.stepd->gone && !task->gone;

	if (second == history->job_ends)
		slurmd_save(REVOKED);
	if (second == history->stepd_kills && acts)
		notes_mark(slurmd.cg, NOTE_KILL);
	if (second == history->timer_fires && acts) {
		/* Overwritten before anybody could see it: the runbook's race.
		 */
		if (!strcmp(slurmd.controller->node.reason, "bad dimm") &&
		    (second - history->admin_drains) * SECOND_MS <=
			    UNSEEN_MAX_MS)
			is_admins = false;
		controller_drain(SLURMS);
	}
	if (second == history->admin_drains)
		controller_drain("bad dimm");
	if (second == history->task_is_let_go)
		fake_exit(task);
	if (second == history->stepd_dies)
		fake_exit(slurmd.stepd);
	if (second == history->slurmd_stops)
		slurmd_stop();
	if (second == history->slurmd_starts)
		slurmd_start();
	return is_admins || second == history->admin_drains;
}

TEST(no_history_brings_an_early_kill_a_needless_drain_or_a_wrong_resume)
{
	const int64_t length = 150;
	int kills = 0;
	int drains = 0;
	int resumes = 0;

	for (uint64_t seed = 1; seed <= HISTORIES; seed++) {
		const struct history history = draw_history(seed, length);
		const struct fake_controller *controller;
		struct fake_process *task;
		bool is_admins = false;

		slurmd_open(&history.terms);
		controller = slurmd.controller;
		task = spawn(true, false);
		for (int64_t second = 0; second < length; second++) {
			bool was_drained;

			is_admins = play(&history, second, task, is_admins);
			was_drained = controller->node.drained;
			slurmd_run_for(SECOND_MS);
			if ((second - history.job_ends) * SECOND_MS <
			    history.terms.kill_wait_ms)
				assert_int_equal(task->signals, 0);
			if (task->gone && !was_drained)
				assert_false(controller->node.drained);
			if (is_admins || (was_drained && !task->gone))
				assert_true(controller->node.drained);
		}
		kills += task->killed;
		drains += controller->drains > 0;
		resumes += controller->resumes;
		slurmd_close();
	}
	assert_in_range(kills, HISTORIES / 2, HISTORIES);
	assert_in_range(drains, HISTORIES / 4, HISTORIES);
	assert_in_range(resumes, HISTORIES / 10, HISTORIES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(
			a_running_job_costs_no_timer_and_no_call_whatever_its_slurmstepd_does),
		SCRATCH_TEST(
			a_running_job_costs_no_timer_while_a_launch_holds_slurms_lock),
		SCRATCH_TEST(
			an_ended_job_is_killed_after_kill_wait_with_the_controller_down),
		SCRATCH_TEST(
			the_end_of_a_job_is_remembered_when_slurmd_has_forgotten_it),
		SCRATCH_TEST(
			a_job_that_slurmd_does_not_list_is_asked_about_until_one_answer_comes),
		SCRATCH_TEST(
			a_new_run_is_not_ended_by_the_revocation_of_the_last),
		SCRATCH_TEST(
			a_drain_is_explained_once_and_lifted_even_by_a_later_slurmd),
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
			a_controller_that_hangs_gets_one_call_and_holds_no_kill_up),
		SCRATCH_TEST(
			a_tree_that_cannot_be_seen_is_an_error_and_no_ground_for_a_resume),
		SCRATCH_TEST(
			no_history_brings_an_early_kill_a_needless_drain_or_a_wrong_resume),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
