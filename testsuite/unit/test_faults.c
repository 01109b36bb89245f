/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Each system call and allocation of a path fails in turn: alone, and then
 * with all that follow it. Leaked memory is for LeakSanitizer to find.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "common/cgroup/kill.h"
#include "common/cgroup/notes.h"
#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "plugins/proctrack/cgroup2x/wait.h"
#include "plugins/task/cgroup2x/pids_limit/cap.h"
#include "plugins/task/cgroup2x/storm/holder.h"
#include "plugins/task/cgroup2x/thrash/detector.h"
#include "plugins/task/cgroup2x/thrash/thresholds.h"
#include "support/calls.h"
#include "support/capture.h"
#include "support/rig.h"
#include "support/scratch.h"
#include "support/unit.h"

static struct {
	uint64_t nth;
	bool lasting;
	const char *name; /* of the function that failed, once it has */
} fault;

#define insist(condition)                                              \
	do {                                                           \
		if (!(condition))                                      \
			fail_msg("%s, with call %d%s failing (%s)",    \
				 #condition, (int)fault.nth,           \
				 fault.lasting ? " and the rest" : "", \
				 fault.name ? fault.name : "none");    \
	} while (0)

static void begin_fault(void)
{
	calls_fail(fault.nth, fault.lasting ? UINT32_MAX : 1);
}

static void end_fault(void)
{
	calls_stop_failing();
	fault.name = calls_failed();
}

/* Until the path is over before its fault is due. */
static void with_each_fault(void (*path)(enum hierarchy hierarchy),
			    enum hierarchy hierarchy)
{
	size_t descriptors = count_descriptors();

	for (int lasting = 0; lasting <= 1; lasting++) {
		fault.lasting = lasting;
		fault.nth = 0;
		do {
			fault.nth++;
			path(hierarchy);
			insist(count_descriptors() == descriptors);
		} while (fault.name);
		assert_true(fault.nth > 10);
	}
}

static void kill_step(enum hierarchy hierarchy)
{
	struct stepcg *cg = fake_step_create(hierarchy);
	const struct fake_process *task =
		fake_spawn(&(struct fake_process){ 0 });
	const struct fake_process *stranger =
		fake_spawn(&(struct fake_process){ .cgroup = "/" });

	unlink(USER_DIR "/cgroup.kill");
	put(STEP_DIR "/epilog/cgroup.freeze", "0");
	begin_fault();
	stepcg_kill(cg, REACH_HELPERS_TOO, KILL_SPARE_DUMPING);
	end_fault();
	insist(fault.lasting || *get(STEP_DIR "/epilog/cgroup.freeze") == '0');
	insist(fault.lasting || !fake_is_suspended());
	insist(stepcg_kill(cg, REACH_JOB, 0) == 0 && task->gone &&
	       !fake_is_suspended());
	insist(!stranger->signals);
	fake_step_destroy(cg);
}

TEST(a_kill_leaves_nothing_frozen_and_hits_no_stranger)
{
	with_each_fault(kill_step, HIERARCHY_V2);
	with_each_fault(kill_step, HIERARCHY_V1);
}

static void press_kill_button(enum hierarchy hierarchy)
{
	struct stepcg *cg = fake_step_create(hierarchy);
	const struct fake_process *task =
		fake_spawn(&(struct fake_process){ 0 });
	const struct fake_process *missed =
		fake_spawn(&(struct fake_process){ .headless = true });
	int rc;

	begin_fault();
	rc = stepcg_kill(cg, REACH_HELPERS_TOO, 0);
	end_fault();
	insist(fault.lasting || (task->gone && !fake_is_suspended()));
	insist(rc < 0 || (task->gone && missed->gone));
	fake_step_destroy(cg);
}

TEST(a_kill_is_complete_or_an_error_is_returned)
{
	with_each_fault(press_kill_button, HIERARCHY_V2);
}

static void signal_step(enum hierarchy hierarchy)
{
	struct stepcg *cg = fake_step_create(hierarchy);
	const struct fake_process *task =
		fake_spawn(&(struct fake_process){ 0 });
	int rc;

	begin_fault();
	rc = stepcg_signal(cg, SIGTERM, 0);
	end_fault();
	insist(rc < 0 || task->signals == 1);
	fake_step_destroy(cg);
}

TEST(a_signal_is_delivered_or_an_error_is_returned)
{
	with_each_fault(signal_step, HIERARCHY_V2);
}

static void claim_step(enum hierarchy hierarchy)
{
	const struct event_source names = { .labels.partition = "short" };
	struct stepcg *cg = fake_step_create(hierarchy);
	struct step_owner owner = { .job_id = 17 };
	int rc;

	proc_set_root("/proc");
	begin_fault();
	rc = notes_claim(cg, &owner, &names);
	end_fault();
	insist(rc < 0 || (!notes_read_owner(cg, &owner) && owner.job_id == 17 &&
			  owner.stepd == getpid()));
	fake_step_destroy(cg);
}

TEST(a_step_is_claimed_or_an_error_is_returned)
{
	with_each_fault(claim_step, HIERARCHY_V2);
}

static void sum_tree(enum hierarchy hierarchy)
{
	struct stepcg *cg = fake_step_create(hierarchy);
	uint64_t sum = 0;
	int rc;

	put(USER_DIR "/a/b/count", "key 1\n");
	put(USER_DIR "/c/count", "key 2\n");
	begin_fault();
	rc = tree_sum(cg->user_fd, "count", "key", &sum);
	end_fault();
	insist(rc < 0 || sum == 3);
	fake_step_destroy(cg);
}

TEST(a_walk_is_complete_or_an_error_is_returned)
{
	with_each_fault(sum_tree, HIERARCHY_V2);
}

static void wait_on(enum hierarchy hierarchy, bool stubborn)
{
	struct stepcg *cg = fake_step_create(hierarchy);
	const struct fake_process *task =
		fake_spawn(&(struct fake_process){ .stubborn = stubborn });
	int64_t start_ms;
	bool empty;

	calls_simulate_time(0, NULL);
	start_ms = clock_now_ms();
	begin_fault();
	empty = wait_for_step(cg, 200, false, NULL,
			      &(struct stuck_notice){ .is_planned = true });
	end_fault();
	insist(!empty || task->gone);
	insist(empty || clock_now_ms() - start_ms > 1200);
	insist(clock_now_ms() - start_ms < 5000);
	insist(fault.lasting || (empty == !stubborn && !fake_is_suspended()));
	fake_step_destroy(cg);
}

static void wait_on_mortal(enum hierarchy hierarchy)
{
	wait_on(hierarchy, false);
}

static void wait_on_survivor(enum hierarchy hierarchy)
{
	wait_on(hierarchy, true);
}

TEST(the_wait_ends_in_time_and_never_overlooks_a_survivor)
{
	with_each_fault(wait_on_mortal, HIERARCHY_V2);
	with_each_fault(wait_on_mortal, HIERARCHY_V1);
	with_each_fault(wait_on_survivor, HIERARCHY_V2);
}

static void run_monitor(enum hierarchy hierarchy)
{
	static const char record[] =
		"3,9,5000,-;Memory cgroup out of memory: Killed process 7 (a) "
		"total-vm:4kB\n";
	scoped_close int log = -EBADF;
	struct rig rig;

	(void)hierarchy;
	mkfifo("kmsg", 0600);
	log = open("kmsg", O_RDWR);
	assert_int_equal(write(log, record, strlen(record)), strlen(record));
	rig_open(&rig, NULL);
	begin_fault();
	if (monitor_create(&rig.monitor, &rig.step) == 0)
		monitor_start(rig.monitor);
	fake_oom(LEVEL_STEP, 1);
	AWAIT(!rig.monitor || monitor_stop(rig.monitor) == 0);
	end_fault();
	insist(!rig.monitor || monitor_kills(rig.monitor) == 1);
	insist(!rig.task->signals);
	rig_close(&rig);
	insist(capture_sum("kills") <= 1);
	insist(fault.name || count_in("log", "a (pid 7) was killed") == 1);
	insist(!count_in("events", "\"inner\"") &&
	       !count_in("events", "\"limit\":\"node\""));
}

TEST(the_monitor_neither_miscounts_nor_misplaces_a_kill)
{
	with_each_fault(run_monitor, HIERARCHY_V2);
}

static void hold_a_process(enum hierarchy hierarchy)
{
	struct holder *holder = NULL;
	struct fake_process *retry;
	bool was_held;
	struct rig rig;

	(void)hierarchy;
	rig_open(&rig, NULL);
	retry = fake_spawn(&(struct fake_process){ 0 });
	begin_fault();
	if (holder_create(&holder, &rig.step, false) == 0)
		holder_add_process(holder, retry->pid, NEVER_MS);
	was_held = retry->held;
	if (holder)
		holder_destroy(holder);
	end_fault();
	insist(fault.name || was_held);
	insist(fault.lasting || !retry->held);
	rig_close(&rig);
}

TEST(a_hold_is_ended_whatever_fails)
{
	with_each_fault(hold_a_process, HIERARCHY_V2);
}

static void end_thrashing(enum hierarchy hierarchy)
{
	struct thrash_detector thrashing = { 0 };
	struct rig rig;

	(void)hierarchy;
	rig_open(&rig, "cgroup2x.ThrashAction=kill,cgroup2x.ThrashWindow=2");
	put(USER_DIR "/cpu.stat", "user_usec 0\n");
	begin_fault();
	for (int i = 1; i <= 4; i++) {
		put_live(USER_DIR, "memory.stat", "pgmajfault %d\n", 9999 * i);
		thrash_detector_check(&thrashing, &rig.step);
		thrashing.history.last.time_ms -= THRASH_SAMPLE_MS;
		thrashing.history.first.time_ms -= THRASH_SAMPLE_MS;
	}
	step_kill_when_due(&rig.step, rig.step.kill_ms);
	AWAIT(calls_threads() == 0);
	end_fault();
	insist(fault.lasting || (rig.task->gone && !fake_is_suspended()));
	rig_close(&rig);
	insist(fault.name || count_in("events", "\"ended\"") == 1);
}

TEST(a_thrashing_step_is_ended_whatever_fails)
{
	with_each_fault(end_thrashing, HIERARCHY_V2);
}

static void refuse_forks(enum hierarchy hierarchy)
{
	struct pids_watch forks;
	struct rig rig;

	(void)hierarchy;
	rig_open(&rig, NULL);
	rig.step.pids_cap = 10;
	put_live(USER_DIR, "pids.events", "max 0\n");
	begin_fault();
	pids_watch_open(&forks, &rig.step);
	pids_watch_check(&forks, &rig.step);
	AWAIT(calls_threads() == 0);
	insist(!count_in("log", "reached its limit"));
	put_live(USER_DIR, "pids.events", "max 1\n");
	pids_watch_check(&forks, &rig.step);
	pids_watch_check(&forks, &rig.step);
	AWAIT(calls_threads() == 0);
	end_fault();
	pids_watch_close(&forks);
	rig_close(&rig);
	insist(count_in("log", "reached its limit") == 1 ||
	       (fault.name && !count_in("log", "reached its limit")));
}

TEST(the_cap_is_never_told_falsely_or_twice)
{
	with_each_fault(refuse_forks, HIERARCHY_V2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_kill_leaves_nothing_frozen_and_hits_no_stranger),
		SCRATCH_TEST(a_kill_is_complete_or_an_error_is_returned),
		SCRATCH_TEST(a_signal_is_delivered_or_an_error_is_returned),
		SCRATCH_TEST(a_step_is_claimed_or_an_error_is_returned),
		SCRATCH_TEST(a_walk_is_complete_or_an_error_is_returned),
		SCRATCH_TEST(
			the_wait_ends_in_time_and_never_overlooks_a_survivor),
		SCRATCH_TEST(
			the_monitor_neither_miscounts_nor_misplaces_a_kill),
		SCRATCH_TEST(a_hold_is_ended_whatever_fails),
		SCRATCH_TEST(a_thrashing_step_is_ended_whatever_fails),
		SCRATCH_TEST(the_cap_is_never_told_falsely_or_twice),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
