/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saying things to destinations that may hang. */
#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "common/report/event.h"
#include "common/report/line_queue.h"
#include "common/report/outbox.h"
#include "support/calls.h"
#include "support/capture.h"
#include "support/scratch.h"
#include "support/unit.h"

struct inbox {
	sem_t open;
	atomic_int delivered;
	int last_tag;
	bool disordered;
	uint64_t lost;
	atomic_bool released;
};

static void deliver(void *context, int tag, const char *line, uint64_t lost)
{
	struct inbox *inbox = context;

	(void)line;
	if (inbox->delivered++ == 0)
		sem_wait(&inbox->open);
	inbox->disordered = inbox->disordered || tag <= inbox->last_tag;
	inbox->last_tag = tag;
	inbox->lost += lost;
}

static void release(void *context)
{
	((struct inbox *)context)->released = true;
}

static struct line_queue *blocked_queue(struct inbox *inbox)
{
	struct line_queue *queue = line_queue_create(deliver, release, inbox);

	sem_init(&inbox->open, 0, 0);
	line_queue_post(queue, 1, "");
	AWAIT(inbox->delivered == 1);
	return queue;
}

TEST(a_blocked_queue_stays_bounded_and_counts_what_it_drops)
{
	struct inbox inbox = { 0 };
	struct line_queue *queue = blocked_queue(&inbox);

	for (int tag = 2; tag < 3000; tag++)
		line_queue_post(queue, tag, "");
	assert_false(line_queue_flush(queue, clock_now_ms() + 10));
	sem_post(&inbox.open);
	assert_true(line_queue_flush(queue, clock_now_ms() + PATIENCE_MS));
	line_queue_post(queue, 3000, "");
	line_queue_destroy(queue);
	AWAIT(calls_threads() == 0);
	assert_int_equal(inbox.delivered, 1026);
	assert_int_equal(inbox.lost, 3000 - 1026);
	assert_false(inbox.disordered);
}

TEST(a_blocked_queue_can_be_destroyed_and_still_delivers)
{
	struct inbox inbox = { 0 };
	struct line_queue *queue = blocked_queue(&inbox);

	line_queue_post(queue, 2, "");
	line_queue_destroy(queue);
	assert_false(inbox.released);
	sem_post(&inbox.open);
	AWAIT(inbox.released);
	assert_int_equal(inbox.delivered, 2);
}

TEST(a_user_who_never_reads_holds_up_neither_the_log_nor_the_record)
{
	const struct event_source source = { .job_id = 17,
					     .uid = 1000,
					     .step = "0",
					     .user = "alice",
					     .node = "n1" };
	struct reporter *reporter;
	char line[64] = "";
	int ends[2];

	assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
	while (write(ends[1], line, sizeof(line)) > 0)
		;
	reporter = capture_open(ends[1], false);
	report_incident(reporter, event_create("storm", &source), "a \"b\"");
	outbox_flush(reporter, clock_now_ms() + 10);
	AWAIT(count_in("log", "cgroup2x: a \"b\"\n") &&
	      count_in("events", "\n"));
	assert_contains(get("events"), "{\"version\":1,\"time\":\"2");
	assert_contains(get("events"),
			"Z\",\"event\":\"storm\",\"node\":\"n1\",\"job\":17,"
			"\"step\":\"0\",\"uid\":1000,\"user\":\"alice\","
			"\"message\":\"a \\\"b\\\"\"}\n");

	while (!*line)
		AWAIT(read(ends[0], line, sizeof(line)) > 0);
	assert_string_equal(line, "cgroup2x: a \"b\"\n");
	capture_close(reporter);
	close(ends[0]);
	close(ends[1]);
}

TEST(an_event_log_that_cannot_be_written_costs_one_line)
{
	struct reporter *reporter = capture_open(-1, false);

	assert_int_equal(unlink("events") | mkdir("events", 0700), 0);
	for (int i = 0; i < 3; i++)
		report_event(reporter, REPORT_INFO,
			     event_create("drain", &(struct event_source){ 0 }),
			     "drained");
	report_log(reporter, REPORT_DEBUG, "unwanted");
	capture_close(reporter);
	assert_int_equal(count_in("log", "cannot record events in events"), 1);
	assert_int_equal(count_in("log", "drained"), 3);
	assert_int_equal(count_in("log", "unwanted"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(
			a_blocked_queue_stays_bounded_and_counts_what_it_drops),
		SCRATCH_TEST(
			a_blocked_queue_can_be_destroyed_and_still_delivers),
		SCRATCH_TEST(
			a_user_who_never_reads_holds_up_neither_the_log_nor_the_record),
		SCRATCH_TEST(
			an_event_log_that_cannot_be_written_costs_one_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
