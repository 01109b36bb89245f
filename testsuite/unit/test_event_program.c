/* SPDX-License-Identifier: GPL-2.0-or-later */
/* EventProgram and its queue, with real processes. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "common/report/event_queue.h"
#include "common/report/outbox.h"
#include "common/report/thresholds.h"
#include "common/util/child.h"
#include "common/util/thresholds.h"
#include "janitor/event_program/event_program.h"
#include "janitor/event_program/run.h"
#include "janitor/wakeup.h"
#include "support/calls.h"
#include "support/capture.h"
#include "support/scratch.h"
#include "support/unit.h"

#define QUEUE "./" EVENT_QUEUE_DIR
#define WRITERS 4

static struct context context;
static struct event_program program;

/* The script runs in the scratch folder. */
static void set_program(const char *script)
{
	scoped_free char *here = getcwd(NULL, 0);
	struct text path = { 0 };
	struct text content = { 0 };

	text_add(&path, "%s/program", here);
	text_add(&content, "#!/bin/sh\ncd '%s'\n%s\n", here, script);
	put("program", content.str);
	assert_int_equal(chmod("program", 0755), 0);
	context.config = (struct node_config){ .spool_dir = "." };
	text_copy(context.config.settings.event_program, SETTING_PATH_SIZE,
		  path.str);
}

static int add(const char *line)
{
	scoped_close int queue_fd = event_queue_open(".");

	return queue_fd < 0 ? queue_fd : event_queue_add(queue_fd, line);
}

static struct text run_once(int64_t limit_ms)
{
	struct event_run run = { .config = &context.config,
				 .limit_ms = limit_ms };

	assert_int_equal(add("{}"), 0);
	assert_int_equal(
		child_run(event_run_next, &run, sizeof(run), PATIENCE_MS), 0);
	assert_int_equal(run.stuck_group, 0);
	return run.failure;
}

static void open_janitor(void)
{
	put("log", "");
	context.reporter = capture_directly();
	context.epoll_fd = epoll_create1(EPOLL_CLOEXEC);
}

static void close_janitor(void)
{
	event_program_close(&program, &context);
	close(context.epoll_fd);
}

/* Work until no run is under way. Returns when more is due. */
static int64_t attend(void)
{
	struct pollfd events = { .fd = context.epoll_fd, .events = POLLIN };

	for (;;) {
		int64_t due_ms;

		wakeup_deliver(&context);
		due_ms = event_program_run_due(&program, &context);
		if (!program.call.child)
			return due_ms;
		assert_int_equal(poll(&events, 1, PATIENCE_MS), 1);
	}
}

static struct reporter *queueing_reporter(void)
{
	return outbox_create(&(struct outbox_config){
		.log = capture_log, .event_log = "", .spool_dir = "." });
}

TEST(records_reach_the_program_in_order_and_leave_no_timer)
{
	struct text expected = { 0 };

	set_program("cat >>seen");
	open_janitor();
	for (int i = 0; i < 12; i++) {
		assert_int_equal(add(count_word((uint64_t)i, "", "").str), 0);
		text_add(&expected, "%d \n", i);
	}
	assert_int_equal(attend(), NEVER_MS);
	assert_string_equal(get("seen"), expected.str);
	remove_all(QUEUE);
	assert_int_equal(attend(), NEVER_MS);
	assert_int_equal(add("late"), 0);
	assert_int_equal(attend(), NEVER_MS);
	assert_int_equal(count_in("seen", "late\n"), 1);
	close_janitor();
	assert_string_equal(get("log"), "");
}

TEST(without_a_program_there_is_no_folder_and_no_descriptor)
{
	size_t descriptors;

	settings_init(&context.config.settings);
	open_janitor();
	descriptors = count_descriptors();
	assert_int_equal(attend(), NEVER_MS);
	assert_int_equal(count_descriptors(), descriptors);
	assert_int_equal(access(QUEUE, F_OK), -1);
	close_janitor();
}

TEST(failures_hold_up_no_record_and_do_not_flood_the_log)
{
	set_program("cat >>seen; exit 3");
	open_janitor();
	for (int i = 0; i < 25; i++)
		assert_int_equal(add("{}"), 0);
	attend();
	assert_int_equal(count_in("seen", "{}"), 25);
	program.failure_lines = (struct ratelimit){ 0 };
	assert_int_equal(add("{}"), 0);
	attend();
	close_janitor();
	assert_in_range(count_in("log", "/program exited with status 3"),
			RATELIMIT_BURST + 1, 20);
	assert_contains(get("log"), " earlier failures were not logged\n");
}

TEST(the_whole_process_group_ends_with_the_program_or_at_its_limit)
{
	set_program("sleep 100 & echo $! >child");
	assert_string_equal(run_once(PATIENCE_MS).str, "");
	assert_int_equal(getpgid((pid_t)strtol(get("child"), NULL, 10)), -1);
	set_program("sleep 100 & echo $! >child; trap '' TERM; wait");
	assert_string_equal(run_once(1000).str, "was killed after 1 s");
	assert_int_equal(getpgid((pid_t)strtol(get("child"), NULL, 10)), -1);
	set_program("kill -TERM $$");
	assert_string_equal(run_once(PATIENCE_MS).str, "died of signal 15");
}

struct timed_run {
	struct event_run run;
	int64_t alarm_ms; /* when the child's alarm would have ended it */
};

static int run_and_read_alarm(void *data)
{
	struct timed_run *timed = data;
	int rc = event_run_next(&timed->run);
	struct itimerval timer;

	getitimer(ITIMER_REAL, &timer);
	timed->alarm_ms = clock_now_ms() + timer.it_value.tv_sec * SECOND_MS +
			  timer.it_value.tv_usec / 1000;
	return rc;
}

TEST(the_wait_for_an_earlier_run_takes_no_time_from_this_one)
{
	struct timed_run timed = { .run = { .config = &context.config,
					    .limit_ms = PATIENCE_MS } };
	scoped_close int queue_fd = event_queue_open(".");
	struct child *child;
	int64_t unlocked_ms;

	set_program("true");
	assert_int_equal(add("{}"), 0);
	assert_int_equal(flock(queue_fd, LOCK_EX), 0);
	assert_int_equal(child_start(&child, "test", run_and_read_alarm, &timed,
				     sizeof(timed)),
			 0);
	assert_false(child_wait(child, 300));
	unlocked_ms = clock_now_ms();
	assert_int_equal(flock(queue_fd, LOCK_UN), 0);
	assert_true(child_wait(child, PATIENCE_MS));
	assert_int_equal(child_finish(child, &timed), 0);
	/* Two of the times are rounded down. */
	assert_true(timed.alarm_ms + 2 >=
		    unlocked_ms + CHILD_LIMIT_S * SECOND_MS);
}

TEST(a_program_that_others_can_change_or_replace_is_not_run)
{
	set_program("touch ran");
	assert_int_equal(chmod("program", 0775), 0);
	assert_contains(run_once(PATIENCE_MS).str, "/program has mode 0775");
	assert_int_equal(chmod("program", 0755) | chmod(".", 01777), 0);
	assert_contains(run_once(PATIENCE_MS).str, "has mode 1777");
	assert_int_equal(chmod("program", 0644) | chmod(".", 0700), 0);
	assert_string_equal(run_once(PATIENCE_MS).str,
			    "was not run: Permission denied");
	assert_int_equal(access("ran", F_OK), -1);
}

TEST(a_queue_that_is_open_to_others_or_is_a_link_is_not_used)
{
	set_program("touch ran");
	assert_int_equal(add("{}") | chmod(QUEUE, 0770), 0);
	assert_int_equal(add("{}"), -EPERM);
	open_janitor();
	assert_in_range(attend(), 1, NEVER_MS - 1);
	close_janitor();
	assert_contains(get("log"),
			"to EventProgram (Operation not permitted)");
	assert_int_equal(access("ran", F_OK), -1);
	assert_int_equal(chmod(QUEUE, 0700) | rename(QUEUE, "other"), 0);
	assert_int_equal(symlink("other", QUEUE), 0);
	assert_int_equal(add("{}"), -ENOTDIR);
}

TEST(concurrent_reporters_fill_the_queue_to_its_bound_and_log_the_loss)
{
	scoped_close int queue_fd = event_queue_open(".");
	struct reporter *reporters[WRITERS];
	char first[32] = "";
	scoped_close int fd = -EBADF;

	for (int i = 0; i < WRITERS; i++)
		reporters[i] = queueing_reporter();
	for (int i = 0; i < QUEUED_RECORDS_MAX; i++)
		report_event(reporters[i % WRITERS], REPORT_DEBUG,
			     json_object_new_object(), "m");
	AWAIT(calls_threads() == 0);
	assert_int_equal(event_queue_length(queue_fd), QUEUED_RECORDS_MAX);
	assert_string_equal(get("log"), "");
	for (int i = 0; i < 2; i++) {
		put("log", "");
		report_event(reporters[0], REPORT_DEBUG,
			     json_object_new_object(), "m");
		AWAIT(calls_threads() == 0);
		assert_int_equal(count_in("log", "the queue is full"), i == 0);
	}
	assert_int_equal(event_queue_length(queue_fd), QUEUED_RECORDS_MAX);
	fd = event_queue_take(queue_fd);
	assert_true(read(fd, first, sizeof(first) - 1) > 0);
	assert_string_equal(first, "{\"message\":\"m\"}\n");
	for (int i = 0; i < WRITERS; i++)
		capture_close(reporters[i]);
}

TEST(half_a_record_is_never_taken_and_is_removed_in_time)
{
	const struct timespec long_ago[2] = { { .tv_sec = 1 },
					      { .tv_sec = 1 } };
	scoped_close int queue_fd = event_queue_open(".");

	put(QUEUE "/draft.7", "{\"cut");
	assert_int_equal(event_queue_take(queue_fd), -ENOENT);
	assert_int_equal(utimensat(queue_fd, "draft.7", long_ago, 0), 0);
	assert_int_equal(event_queue_length(queue_fd), 0);
	assert_int_equal(access(QUEUE "/draft.7", F_OK), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(
			records_reach_the_program_in_order_and_leave_no_timer),
		SCRATCH_TEST(
			without_a_program_there_is_no_folder_and_no_descriptor),
		SCRATCH_TEST(
			failures_hold_up_no_record_and_do_not_flood_the_log),
		SCRATCH_TEST(
			the_whole_process_group_ends_with_the_program_or_at_its_limit),
		SCRATCH_TEST(
			the_wait_for_an_earlier_run_takes_no_time_from_this_one),
		SCRATCH_TEST(
			a_program_that_others_can_change_or_replace_is_not_run),
		SCRATCH_TEST(
			a_queue_that_is_open_to_others_or_is_a_link_is_not_used),
		SCRATCH_TEST(
			concurrent_reporters_fill_the_queue_to_its_bound_and_log_the_loss),
		SCRATCH_TEST(
			half_a_record_is_never_taken_and_is_removed_in_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
