/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The event log, in a folder that somebody else may control. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "common/report/event.h"
#include "common/report/event_log.h"
#include "support/scratch.h"
#include "support/unit.h"

#define WRITERS 4
#define LINES_EACH 20
#define LINE_BYTES 5000

static _Thread_local struct text complaint;

static void keep_complaint(enum report_level level, const char *line)
{
	(void)level;
	text_add(&complaint, "%s", line);
}

/* Add a line to the log "events". Returns the complaint, or "" if it worked. */
static const char *record(const char *line)
{
	struct record_target log = { .log = keep_complaint, .path = "events" };

	complaint = (struct text){ 0 };
	record_to_log(&log, line);
	return complaint.str;
}

static void expect_failure(const char *said, int rc)
{
	struct text expected = { 0 };

	text_add(&expected, "cgroup2x: cannot record events in events: %s",
		 error_word(rc).str);
	assert_string_equal(said, expected.str);
}

static mode_t mode_of(const char *path)
{
	struct stat status = { 0 };

	stat(path, &status);
	return status.st_mode & 07777;
}

TEST(only_its_owner_can_read_the_log)
{
	umask(0);
	assert_string_equal(record("1"), "");
	assert_int_equal(mode_of("events"), 0600);
	assert_int_equal(chmod("events", 0666), 0);
	assert_string_equal(record("2"), "");
	assert_int_equal(mode_of("events"), 0600);
	assert_string_equal(get("events"), "1\n2\n");
}

TEST(a_symbolic_link_at_the_path_is_refused)
{
	assert_int_equal(symlink("target", "events"), 0);
	expect_failure(record("1"), -ELOOP);
	assert_true(access("target", F_OK) < 0);
}

TEST(a_hard_link_at_the_path_is_refused)
{
	put("target", "kept");
	assert_int_equal(chmod("target", 0644), 0);
	assert_int_equal(link("target", "events"), 0);
	expect_failure(record("1"), -EPERM);
	assert_string_equal(get("target"), "kept");
	assert_int_equal(mode_of("target"), 0644);
}

TEST(a_file_of_another_user_is_refused)
{
	put("events", "");
	if (chown("events", geteuid() + 1, (gid_t)-1) < 0)
		skip();
	expect_failure(record("1"), -EPERM);
	assert_string_equal(get("events"), "");
}

TEST(a_fifo_at_the_path_is_refused_without_blocking)
{
	assert_int_equal(mkfifo("events", 0600), 0);
	expect_failure(record("1"), -EPERM);
}

TEST(a_line_that_does_not_fit_is_taken_back_whole)
{
	struct rlimit before;
	const char *said;

	put("events", "1\n");
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 5, before.rlim_max });
	said = record("too long");
	setrlimit(RLIMIT_FSIZE, &before);
	expect_failure(said, -ENOSPC);
	assert_string_equal(get("events"), "1\n");
}

TEST(half_a_line_and_a_rotation_cost_no_record)
{
	put("events", "{\"ver");
	assert_string_equal(record("1"), "");
	assert_int_equal(rename("events", "events.1"), 0);
	assert_string_equal(record("2"), "");
	assert_string_equal(get("events.1"), "{\"ver\n1\n");
	assert_string_equal(get("events"), "2\n");
}

static void *write_lines(void *line)
{
	for (int i = 0; i < LINES_EACH; i++)
		record(line);
	return NULL;
}

TEST(concurrent_writers_never_interleave)
{
	static char lines[WRITERS][LINE_BYTES + 1];
	pthread_t threads[WRITERS];

	for (int i = 0; i < WRITERS; i++) {
		memset(lines[i], 'a' + i, LINE_BYTES - 1);
		lines[i][LINE_BYTES - 1] = '}';
		assert_int_equal(pthread_create(&threads[i], NULL, write_lines,
						lines[i]),
				 0);
	}
	for (int i = 0; i < WRITERS; i++)
		pthread_join(threads[i], NULL);
	for (int i = 0; i < WRITERS; i++)
		assert_int_equal(count_in("events", lines[i]), LINES_EACH);
	assert_int_equal(count_in("events", "}\n"), WRITERS * LINES_EACH);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(only_its_owner_can_read_the_log),
		SCRATCH_TEST(a_symbolic_link_at_the_path_is_refused),
		SCRATCH_TEST(a_hard_link_at_the_path_is_refused),
		SCRATCH_TEST(a_file_of_another_user_is_refused),
		SCRATCH_TEST(a_fifo_at_the_path_is_refused_without_blocking),
		SCRATCH_TEST(a_line_that_does_not_fit_is_taken_back_whole),
		SCRATCH_TEST(half_a_line_and_a_rotation_cost_no_record),
		SCRATCH_TEST(concurrent_writers_never_interleave),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
