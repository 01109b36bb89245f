/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A reporter that writes to the scratch folder. */
#include "capture.h"

#include <stdio.h>

#include "calls.h"
#include "common/util/text.h"
#include "scratch.h"
#include "unit.h"
#include "common/report/outbox.h"
#include "common/report/event_log.h"

void capture_log(enum report_level level, const char *line)
{
	FILE *log = fopen("log", "ae");

	if (!log)
		abort();
	fprintf(log, "%s%s\n", level == REPORT_ERROR ? "error: " : "", line);
	fclose(log);
}

struct reporter *capture_open(int user_fd, bool debug)
{
	put("log", "");
	put("events", "");
	return outbox_create(&(struct outbox_config){ .log = capture_log,
						      .debug = debug,
						      .user_fd = user_fd,
						      .event_log = "events" });
}

void capture_close(struct reporter *reporter)
{
	outbox_destroy(reporter);
	AWAIT(calls_threads() == 0);
}

uint64_t capture_sum(const char *key)
{
	struct text start = { 0 };
	uint64_t sum = 0;

	text_add(&start, "\"%s\":", key);
	for (const char *at = get("events"); (at = strstr(at, start.str)); at++)
		sum += strtoull(at + start.length, NULL, 10);
	return sum;
}

static void drop_line(enum report_level level, const char *line)
{
	(void)level;
	(void)line;
}

static void post(struct reporter *reporter, enum report_target target,
		 enum report_level level, const char *line)
{
	struct record_target events = { .log = drop_line, .path = "events" };
	(void)reporter;
	if (target == TO_LOG)
		capture_log(level, line);
	if (target == TO_EVENT_LOG)
		record_to_log(&events, line);
}

struct reporter *capture_directly(void)
{
	static struct reporter reporter = { .post = post };

	return &reporter;
}
