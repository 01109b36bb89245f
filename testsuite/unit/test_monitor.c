/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The monitor's thread, on a fake step. An ordinary file never gives POLLPRI,
 * so it is monitor_catch_up() that makes it look.
 */
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include "common/cgroup/freezer.h"
#include "common/cgroup/notes.h"
#include "plugins/task/cgroup2x/oom/oom.h"
#include "plugins/task/cgroup2x/storm/thresholds.h"
#include "support/calls.h"
#include "support/capture.h"
#include "support/rig.h"
#include "support/scratch.h"
#include "support/unit.h"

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

/* Each of these is a round of its own: no member has gone. */
static void kill_at(enum oom_level level, int times)
{
	for (int i = 0; i < times; i++) {
		uint64_t recorded = capture_sum("kills");

		fake_oom(level, 1);
		monitor_catch_up(rig.monitor);
		AWAIT(capture_sum("kills") > recorded);
	}
}

/* On a loaded machine the first call may run out of time. */
static void stop_monitor(void)
{
	AWAIT(monitor_stop(rig.monitor) == 0);
}

TEST(a_step_within_its_memory_costs_nothing_and_hears_nothing)
{
	uint64_t before;

	rig_open(&rig, NULL);
	assert_int_equal(monitor_create(&rig.monitor, &rig.step), 0);
	before = calls_made();
	assert_int_equal(monitor_start(rig.monitor), 0);
	/* An allocation, a thread and one poll; then a chance to do more. */
	AWAIT(calls_made() >= before + 3);
	clock_sleep_ms(100);
	assert_int_equal(calls_made(), before + 3);
	rig_close(&rig);
	assert_string_equal(get("log"), "");
	assert_string_equal(get("events"), "");
}

TEST(a_kill_is_told_against_the_limit_that_was_reached)
{
	start("cgroup2x.OomStormRounds=0");
	kill_at(LEVEL_STEP, 1);
	assert_contains(get("events"),
			"step 17.0 reached its memory limit of 1.0 GiB");
	kill_at(LEVEL_JOB, 1);
	assert_contains(get("events"), "other steps hold 3.0 GiB");
	kill_at(LEVEL_INNER, 1);
	assert_contains(get("events"), "\"limit\":\"inner\"");
	kill_at(LEVEL_COUNT, 1);
	assert_contains(get("events"), "the node ran out of memory");
	assert_int_equal(monitor_kills(rig.monitor), 4);
	rig_close(&rig);
	assert_int_equal(capture_sum("kills"), 4);
}

#define VICTIM_DIR "cgroup/proc/5000000"

static const char record[] =
	"3,9,5000,-;Memory cgroup out of memory: Killed process "
	"5000000 (a\\x0ab) total-vm:4kB\n";

TEST(the_victim_is_named_from_the_kernel_log)
{
	scoped_close int log = -EBADF;

	assert_int_equal(mkfifo("kmsg", 0600), 0);
	log = open("kmsg", O_RDWR);
	start(NULL);
	put(VICTIM_DIR "/status",
	    "Name:\ta\nState:\tZ (zombie)\nTgid:\t5000000\n");
	assert_int_equal(write(log, record, strlen(record)), strlen(record));
	kill_at(LEVEL_STEP, 1);
	assert_int_equal(monitor_was_victim(rig.monitor, FIRST_FAKE_PID),
			 VICTIM_YES);
	assert_int_equal(monitor_was_victim(rig.monitor, 7), VICTIM_NO);
	rig_close(&rig);
	assert_contains(get("log"),
			"a\\x0ab (pid 5000000) was killed on node1");
}

static void read_kills(struct oom *oom, uint64_t kills)
{
	const struct memory_events after = { .kills = kills,
					     .shortages[LEVEL_STEP] = kills };

	oom_before_reading(oom);
	oom_after_reading(oom, &(struct memory_events){ 0 }, &after,
			  clock_now_ms());
}

TEST(a_reaped_victim_is_known_if_a_scan_has_seen_it)
{
	static const char line[] =
		"3,9,5000,-;Memory cgroup out of memory: Killed process "
		"5000001 (retry) total-vm:4kB\n";
	scoped_close int log = -EBADF;
	struct fake_process *retry;
	struct oom oom = { 0 };

	assert_int_equal(mkfifo("kmsg", 0600), 0);
	log = open("kmsg", O_RDWR);
	rig_open(&rig, NULL);
	oom_open(&oom, &rig.step);
	for (int i = 0; i < ROUNDS_BEFORE_WATCH; i++)
		read_kills(&oom, 1);
	retry = fake_spawn(&(struct fake_process){ .parent = rig.task->pid });
	limiter_scan(&oom.limiter, 0, true);
	fake_exit(retry);
	assert_int_equal(write(log, line, strlen(line)), strlen(line));
	/* With more kills than records, a doubtful record would not be used. */
	read_kills(&oom, 2);
	assert_int_equal(victims_include(&oom.victims, retry->pid, 4),
			 VICTIM_YES);
	oom_finish(&oom);
	oom_close(&oom);
	rig_close(&rig);
}

static int victim_reads;
static bool was_left_alone;

static void let_victim_exit(void)
{
	char events[4096];
	ssize_t length = read(victim_reads, events, sizeof(events));

	was_left_alone = !memmem(events, (size_t)MAX(length, 0), "stat", 4);
	fake_exit(rig.task);
}

TEST(nothing_of_a_victim_is_read_until_its_memory_is_free)
{
	scoped_close int log = -EBADF;
	scoped_close int reads = inotify_init1(IN_NONBLOCK);

	assert_int_equal(mkfifo("kmsg", 0600), 0);
	log = open("kmsg", O_RDWR);
	rig_open(&rig, NULL);
	capture_close(rig.step.reporter);
	rig.step.reporter = NULL;
	assert_int_equal(monitor_create(&rig.monitor, &rig.step), 0);
	put(VICTIM_DIR "/status", "Name:\ta\nState:\tR\nTgid:\t5000000\n"
				  "SigPnd:\t0000000000000100\n");
	assert_int_equal(symlink("/a", VICTIM_DIR "/exe"), 0);
	assert_true(inotify_add_watch(reads, VICTIM_DIR, IN_ACCESS) >= 0);
	victim_reads = reads;
	assert_int_equal(write(log, record, strlen(record)), strlen(record));
	fake_oom(LEVEL_STEP, 1);
	calls_simulate_time(50, let_victim_exit);
	/* Without a thread of its own, the monitor takes its look here. */
	monitor_stop(rig.monitor);
	assert_true(was_left_alone);
	assert_int_equal(monitor_was_victim(rig.monitor, FIRST_FAKE_PID),
			 VICTIM_YES);
	rig_close(&rig);
}

TEST(a_look_waits_for_room_in_a_full_job_but_not_for_ever)
{
	int64_t start_ms;

	rig_open(&rig, NULL);
	put(JOB_DIR "/memory.current", "4294967296\n");
	launch();
	start_ms = clock_now_ms();
	kill_at(LEVEL_JOB, 1);
	assert_true(clock_now_ms() - start_ms >= 600);
	rig_close(&rig);
}

TEST(a_job_that_stays_full_without_page_cache_is_waited_for_every_time)
{
	scoped_close int reads = inotify_init1(IN_NONBLOCK);
	char events[4096];
	int64_t start_ms;

	rig_open(&rig, NULL);
	put(JOB_DIR "/memory.current", "4294967296\n");
	launch();
	kill_at(LEVEL_JOB, 1);
	/* The next look finds reclaim and no kill, as in a job that streams. */
	put_live(JOB_DIR, "memory.events.local", "max 9\noom 1\n");
	assert_true(inotify_add_watch(reads, JOB_DIR "/memory.events.local",
				      IN_ACCESS) >= 0);
	AWAIT(read(reads, events, sizeof(events)) > 0);
	start_ms = clock_now_ms();
	kill_at(LEVEL_JOB, 1);
	assert_true(clock_now_ms() - start_ms >= 300);
	rig_close(&rig);
}

TEST(no_kill_is_missed_when_lines_are_left_out)
{
	uint64_t total = 0;
	uint64_t seed = 1;

	start("cgroup2x.OomStormAction=warn");
	for (int i = 0; i < 200; i++) {
		uint64_t kills = (uint64_t)draw(&seed, 0, 3);

		fake_oom(LEVEL_STEP, kills);
		total += kills;
		monitor_catch_up(rig.monitor);
	}
	fake_oom(LEVEL_STEP, 1);
	assert_int_equal(monitor_kills(rig.monitor), total + 1);
	assert_false(rig.task->gone);
	rig_close(&rig);
	assert_int_equal(capture_sum("kills"), total + 1);
	assert_in_range(count_in("log", "\n"), 1, 20);
}

TEST(the_kills_of_an_earlier_run_are_not_counted)
{
	rig_open(&rig, NULL);
	fake_oom(LEVEL_STEP, 5);
	launch();
	assert_int_equal(monitor_kills(rig.monitor), 0);
	rig_close(&rig);
	assert_string_equal(get("events"), "");
}

TEST(where_counters_do_not_add_up_a_removed_cgroup_keeps_its_kills)
{
	rig_open(&rig, NULL);
	rig.cg->local_events = true;
	put_live(TASK_DIR "/a", "memory.events", "oom_kill 0\n");
	launch();
	put_live(TASK_DIR "/a", "memory.events", "oom_kill 2\n");
	monitor_catch_up(rig.monitor);
	AWAIT(capture_sum("kills") == 2);
	remove_all(TASK_DIR "/a");
	assert_int_equal(monitor_kills(rig.monitor), 2);
	rig_close(&rig);
	assert_int_equal(capture_sum("kills"), 2);
}

TEST(a_storm_that_is_ended_gets_sigterm_and_later_sigkill)
{
	int64_t ended_ms;

	rig_open(&rig,
		 "cgroup2x.OomStormRounds=1,cgroup2x.OomStormAction=kill");
	rig.step.grace_ms = 1000;
	launch();
	ended_ms = clock_now_ms();
	kill_at(LEVEL_STEP, 2);
	AWAIT(rig.task->gone);
	assert_true(rig.step.ended);
	assert_true(rig.task->signalled_ms >= ended_ms + 1000);
	/* SIGCONT, SIGTERM and SIGKILL. */
	assert_int_equal(rig.task->signals, 3);
	rig_close(&rig);
	assert_contains(get("log"), "It has been ended, with SIGTERM and 1 s");
	assert_contains(get("log"), "export CGROUP2X_OOM_STORM_ACTION=warn "
				    "before you run srun.");
}

TEST(workers_lost_to_one_shortage_are_no_storm)
{
	struct fake_process *workers[8];

	rig_open(&rig,
		 "cgroup2x.OomStormRounds=1,cgroup2x.OomStormAction=kill");
	for (size_t i = 0; i < COUNT_OF(workers); i++)
		workers[i] = fake_spawn(&(struct fake_process){ 0 });
	assert_int_equal(monitor_create(&rig.monitor, &rig.step), 0);
	/* With no thread, no look can fall between an exit and its kill. */
	stop_monitor();
	for (size_t i = 0; i < COUNT_OF(workers); i++) {
		fake_exit(workers[i]);
		fake_oom(LEVEL_STEP, 1);
		monitor_report_late_kills(rig.monitor);
	}
	assert_false(rig.task->gone);
	rig_close(&rig);
	assert_int_equal(capture_sum("kills"), 8);
}

TEST(the_kills_of_a_killed_step_are_told_and_its_processes_left_alone)
{
	scoped_close int reads = inotify_init1(IN_NONBLOCK);
	char events[4096];

	rig_open(&rig,
		 "cgroup2x.OomStormRounds=1,cgroup2x.OomStormAction=kill");
	assert_int_equal(monitor_create(&rig.monitor, &rig.step), 0);
	/* Without a thread, a look is over when the call returns. */
	fake_oom(LEVEL_STEP, 1);
	stop_monitor();
	notes_mark_kill(rig.cg);
	assert_true(inotify_add_watch(reads, VICTIM_DIR, IN_ACCESS) >= 0);
	fake_oom(LEVEL_STEP, 1);
	monitor_report_late_kills(rig.monitor);
	assert_int_equal(read(reads, events, sizeof(events)), -1);
	rig_close(&rig);
	assert_int_equal(capture_sum("kills"), 2);
	assert_int_equal(count_in("events", "\"storm\""), 0);
}

static void expect_untouched(const char *parameters, bool is_extern,
			     enum oom_level level)
{
	rig_open(&rig, parameters);
	rig.step.settings.value[SETTING_STORM_ROUNDS] = 1;
	rig.step.is_extern = is_extern;
	launch();
	kill_at(level, 4);
	assert_int_equal(notes_read_hold(rig.cg).since_ms, 0);
	assert_int_equal(rig.task->signals, 0);
	rig_close(&rig);
}

TEST(the_shortage_of_a_sibling_or_the_node_is_no_storm)
{
	expect_untouched(NULL, false, LEVEL_JOB);
	expect_untouched(NULL, false, LEVEL_COUNT);
}

TEST(nothing_is_done_to_an_extern_step_or_without_enforce)
{
	expect_untouched("cgroup2x.OomPolicy=kill-step", true, LEVEL_STEP);
	expect_untouched("cgroup2x.Enforce=no,cgroup2x.OomStormAction=throttle",
			 false, LEVEL_STEP);
	assert_contains(get("log"), "would have been held, but Enforce=no");
	expect_untouched("cgroup2x.Enforce=no,cgroup2x.OomStormAction=escalate",
			 false, LEVEL_STEP);
	assert_contains(get("log"), "would have been ended, but Enforce=no");
}

TEST(kill_step_ends_the_step_at_its_first_kill)
{
	start("cgroup2x.OomPolicy=kill-step");
	assert_string_equal(get(USER_DIR "/memory.oom.group"), "1");
	kill_at(LEVEL_STEP, 1);
	assert_true(rig.task->gone);
	rig_close(&rig);
}

TEST(a_trial_kills_no_group_where_stock_would_not)
{
	rig_open(&rig, "cgroup2x.Enforce=no");
	rig.step.has_oom_kill_step = true;
	rig.step.ignores_all_kills = true;
	rig.step.ignores_kills = true;
	launch();
	assert_string_not_equal(get(USER_DIR "/memory.oom.group"), "1");
	rig_close(&rig);
}

TEST(a_second_stop_does_nothing)
{
	start(NULL);
	fake_oom(LEVEL_STEP, 1);
	stop_monitor();
	assert_int_equal(monitor_stop(rig.monitor), 0);
	rig_close(&rig);
	assert_int_equal(capture_sum("kills"), 1);
}

TEST(a_stop_before_the_start_still_counts_and_is_final)
{
	rig_open(&rig, NULL);
	assert_int_equal(monitor_create(&rig.monitor, &rig.step), 0);
	fake_oom(LEVEL_STEP, 2);
	assert_int_equal(monitor_stop(rig.monitor), 0);
	assert_int_equal(monitor_start(rig.monitor), -EINVAL);
	rig_close(&rig);
	assert_int_equal(capture_sum("kills"), 2);
}

TEST(removing_the_cgroup_is_no_kill_and_causes_no_spinning)
{
	size_t descriptors;
	uint64_t before;

	start(NULL);
	kill_at(LEVEL_STEP, 1);
	AWAIT(calls_threads() == 1);
	descriptors = count_descriptors();
	before = calls_made();
	remove_all(JOB_DIR);
	AWAIT(count_descriptors() <= descriptors - 3);
	assert_true(calls_made() > before);
	/* Only now: unlike a cgroup's, these files go one at a time. */
	before = calls_made();
	clock_sleep_ms(100);
	assert_in_range(calls_made() - before, 0, 5000);
	assert_int_equal(monitor_kills(rig.monitor), 1);
	rig_close(&rig);
	assert_int_equal(capture_sum("kills"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(
			a_step_within_its_memory_costs_nothing_and_hears_nothing),
		SCRATCH_TEST(a_kill_is_told_against_the_limit_that_was_reached),
		SCRATCH_TEST(the_victim_is_named_from_the_kernel_log),
		SCRATCH_TEST(a_reaped_victim_is_known_if_a_scan_has_seen_it),
		SCRATCH_TEST(
			nothing_of_a_victim_is_read_until_its_memory_is_free),
		SCRATCH_TEST(
			a_look_waits_for_room_in_a_full_job_but_not_for_ever),
		SCRATCH_TEST(
			a_job_that_stays_full_without_page_cache_is_waited_for_every_time),
		SCRATCH_TEST(no_kill_is_missed_when_lines_are_left_out),
		SCRATCH_TEST(the_kills_of_an_earlier_run_are_not_counted),
		SCRATCH_TEST(
			where_counters_do_not_add_up_a_removed_cgroup_keeps_its_kills),
		SCRATCH_TEST(
			a_storm_that_is_ended_gets_sigterm_and_later_sigkill),
		SCRATCH_TEST(workers_lost_to_one_shortage_are_no_storm),
		SCRATCH_TEST(
			the_kills_of_a_killed_step_are_told_and_its_processes_left_alone),
		SCRATCH_TEST(the_shortage_of_a_sibling_or_the_node_is_no_storm),
		SCRATCH_TEST(
			nothing_is_done_to_an_extern_step_or_without_enforce),
		SCRATCH_TEST(kill_step_ends_the_step_at_its_first_kill),
		SCRATCH_TEST(a_trial_kills_no_group_where_stock_would_not),
		SCRATCH_TEST(a_second_stop_does_nothing),
		SCRATCH_TEST(a_stop_before_the_start_still_counts_and_is_final),
		SCRATCH_TEST(
			removing_the_cgroup_is_no_kill_and_causes_no_spinning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
