/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whom a step's signals reach, and whom they never do. */
#include <signal.h>
#include <sys/wait.h>

#include "common/cgroup/freezer.h"
#include "common/cgroup/kill.h"
#include "common/proc/proc.h"
#include "support/calls.h"
#include "support/fake_step.h"
#include "support/scratch.h"
#include "support/unit.h"

#define spawn(...) fake_spawn(&(struct fake_process){ __VA_ARGS__ })

TEST(a_kill_uses_cgroup_kill_and_a_sweep_and_thaws)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *task = spawn(.parent = 1);
	const struct fake_process *missed = spawn(.headless = true);

	stepcg_suspend(cg, true);
	assert_int_equal(stepcg_kill(cg, REACH_JOB, 0), 0);
	assert_string_equal(get(USER_DIR "/cgroup.kill"), "1");
	assert_true(task->gone);
	assert_true(missed->gone);
	assert_false(fake_is_suspended());
}

TEST(the_sweep_passes_over_what_cgroup_kill_has_reached)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *slow = spawn(.stubborn = true);

	assert_int_equal(stepcg_kill(cg, REACH_JOB, 0), 0);
	assert_int_equal(slow->signals, 1);
	assert_int_equal(stepcg_kill(cg, REACH_JOB, KILL_BY_THREAD), 0);
	assert_int_equal(slow->signals, 2);
}

TEST(a_kill_on_v1_thaws_the_cgroups_that_the_job_froze)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V1);
	const struct fake_process *task = spawn(.parent = 1);

	put(V1_STEP_DIR "/a/b/freezer.state", "FROZEN");
	assert_int_equal(stepcg_kill(cg, REACH_JOB, 0), 0);
	assert_true(task->gone);
	assert_false(fake_is_suspended());
	assert_string_equal(get(V1_STEP_DIR "/a/b/freezer.state"), "THAWED");
}

TEST(pid_0_is_never_signalled)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *task = spawn(.stubborn = true);

	unlink(USER_DIR "/cgroup.kill");
	put("cgroup/proc/0/cgroup", "0::" STEP_PATH "\n");
	put(USER_DIR "/cgroup.procs", "0\n-1\n4294967296\n0\n");
	assert_int_equal(stepcg_kill(cg, REACH_JOB, 0), 0);
	assert_int_equal(task->signals, 1);
	assert_int_equal(pidfd_signal(-1, 0, SIGKILL), -EINVAL);
	assert_int_equal(pidfd_signal(-1, -1, SIGKILL), -EINVAL);
	assert_int_equal(pidfd_signal(-1, 1, SIGKILL), -EINVAL);
}

TEST(a_listed_pid_that_has_been_reused_elsewhere_is_not_signalled)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *strangers[] = {
		spawn(.cgroup = "/"),
		spawn(.cgroup = STEP_PATH "1/user"),
		spawn(.cgroup = SCOPE_PATH "/job_18/step_0/user" STEP_PATH),
	};
	const struct fake_process *nested = spawn(.cgroup = STEP_PATH "/a:b/c");

	unlink(USER_DIR "/cgroup.kill");
	assert_int_equal(stepcg_kill(cg, REACH_JOB, KILL_BY_THREAD), 0);
	assert_int_equal(stepcg_kill(cg, REACH_JOB, 0), 0);
	assert_int_equal(stepcg_signal(cg, SIGTERM, 0), 0);
	for (size_t i = 0; i < COUNT_OF(strangers); i++)
		assert_int_equal(strangers[i]->signals, 0);
	assert_true(nested->gone);
}

TEST(a_pinned_process_that_has_gone_is_not_signalled_by_its_pid)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *heir = spawn(.parent = 1);
	scoped_close int own_pidfd = pidfd_watch(getpid());
	scoped_close int pinned = -EBADF;
	pid_t child;

	if (own_pidfd < 0)
		skip();
	child = fork();
	if (child == 0)
		_exit(0);
	proc_set_root("/proc");
	pinned = proc_open(child);
	assert_int_equal(waitpid(child, NULL, 0), child);
	assert_int_equal(pidfd_signal(pinned, heir->pid, SIGKILL), -ESRCH);
	assert_int_equal(heir->signals, 0);
}

TEST(slurmstepd_is_never_signalled_and_its_helpers_only_on_request)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *stepd = spawn(.helper = true);
	const struct fake_process *epilog = spawn(.helper = true);

	cg->stepd = stepd->pid;
	spawn(.leader = stepd->pid);
	assert_int_equal(stepcg_kill(cg, REACH_JOB, KILL_BY_THREAD), 0);
	assert_false(epilog->gone);
	assert_int_equal(stepcg_kill(cg, REACH_HELPERS_TOO, KILL_BY_THREAD), 0);
	assert_true(epilog->gone);
	assert_int_equal(stepd->signals, 0);
}

static struct fake_process *dying_task;
static const struct fake_process *its_epilog;

static void end_task_and_start_epilog(void)
{
	fake_exit(dying_task);
	its_epilog = spawn(.in_epilog = true);
}

TEST(a_kill_spares_the_task_epilog_that_it_has_set_off)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *agent = spawn(.helper = true);

	dying_task = spawn(.parent = 1);
	calls_on_cgroup_kill(end_task_and_start_epilog);
	assert_int_equal(stepcg_kill(cg, REACH_HELPERS_TOO, 0), 0);
	assert_true(agent->gone);
	assert_int_equal(its_epilog->signals, 0);
}

TEST(a_thread_without_its_leader_is_found_by_thread)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *thread =
		spawn(.leader = FIRST_FAKE_PID + 99);

	assert_false(stepcg_await_empty(cg, REACH_JOB, 0));
	assert_int_equal(stepcg_kill(cg, REACH_JOB, KILL_BY_THREAD), 0);
	assert_true(thread->gone);
	assert_true(stepcg_await_empty(cg, REACH_JOB, 0));
}

TEST(a_core_dump_can_be_spared_while_the_rest_is_killed)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *dumper = spawn(.dumping = true);
	const struct fake_process *other = spawn(.parent = 1);

	assert_int_equal(stepcg_kill(cg, REACH_JOB, KILL_SPARE_DUMPING), 0);
	assert_string_equal(get(USER_DIR "/cgroup.kill"), "");
	assert_int_equal(dumper->signals, 0);
	assert_true(other->gone);
}

TEST(a_core_dump_in_a_spared_epilog_does_not_weaken_the_kill)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *dumper =
		spawn(.in_epilog = true, .dumping = true);

	assert_int_equal(stepcg_kill(cg, REACH_TASKS, KILL_SPARE_DUMPING), 0);
	assert_string_equal(get(USER_DIR "/cgroup.kill"), "1");
	assert_int_equal(dumper->signals, 0);
}

static bool survives(const struct stepcg *cg, enum survivors which,
		     const struct fake_process *process)
{
	scoped_pidlist struct pidlist threads = { 0 };

	assert_int_equal(survivors_list(cg, which, &threads), 0);
	return pidlist_has(&threads, process->pid);
}

TEST(an_exit_is_a_survivor_only_in_a_task_or_if_it_is_blocked)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *task =
		spawn(.exiting = true, .running = true);
	const struct fake_process *passing =
		spawn(.in_epilog = true, .exiting = true, .running = true);
	const struct fake_process *blocked =
		spawn(.in_epilog = true, .exiting = true);

	assert_true(survives(cg, SURVIVORS_DYING, task));
	assert_true(survives(cg, SURVIVORS_DYING, blocked));
	assert_false(survives(cg, SURVIVORS_DYING, passing));
	assert_true(survives(cg, SURVIVORS_JOB, passing));
}

TEST(a_core_dump_is_a_survivor_where_a_spared_epilog_is_not)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *dumper = spawn(.dumping = true);
	const struct fake_process *epilog = spawn(.in_epilog = true);

	assert_false(survives(cg, SURVIVORS_DYING, dumper));
	assert_true(survives(cg, SURVIVORS_TASKS, dumper));
	assert_false(survives(cg, SURVIVORS_TASKS, epilog));
}

TEST(a_signal_can_be_kept_to_the_children_of_one_process)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	const struct fake_process *child = spawn(.parent = 40);
	const struct fake_process *grandchild = spawn(.parent = child->pid);

	assert_int_equal(stepcg_signal(cg, SIGUSR1, 40), 0);
	assert_int_equal(child->signals, 1);
	assert_int_equal(grandchild->signals, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_kill_uses_cgroup_kill_and_a_sweep_and_thaws),
		SCRATCH_TEST(
			the_sweep_passes_over_what_cgroup_kill_has_reached),
		SCRATCH_TEST(a_kill_on_v1_thaws_the_cgroups_that_the_job_froze),
		SCRATCH_TEST(pid_0_is_never_signalled),
		SCRATCH_TEST(
			a_listed_pid_that_has_been_reused_elsewhere_is_not_signalled),
		SCRATCH_TEST(
			a_pinned_process_that_has_gone_is_not_signalled_by_its_pid),
		SCRATCH_TEST(
			slurmstepd_is_never_signalled_and_its_helpers_only_on_request),
		SCRATCH_TEST(a_kill_spares_the_task_epilog_that_it_has_set_off),
		SCRATCH_TEST(a_thread_without_its_leader_is_found_by_thread),
		SCRATCH_TEST(
			a_core_dump_can_be_spared_while_the_rest_is_killed),
		SCRATCH_TEST(
			a_core_dump_in_a_spared_epilog_does_not_weaken_the_kill),
		SCRATCH_TEST(
			an_exit_is_a_survivor_only_in_a_task_or_if_it_is_blocked),
		SCRATCH_TEST(
			a_core_dump_is_a_survivor_where_a_spared_epilog_is_not),
		SCRATCH_TEST(
			a_signal_can_be_kept_to_the_children_of_one_process),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
