/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A reporter that writes to the scratch folder. */
#include "capture.h"

#include <stdio.h>

#include "calls.h"
#include "common/util/text.h"
#include "scratch.h"
#include "unit.h"

static void log_to_file(enum report_level level, const char *line)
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
	return capture_resume(user_fd, debug);
}

struct reporter *capture_resume(int user_fd, bool debug)
{
	return reporter_create(
		&(struct report_config){ .log = log_to_file,
					 .debug = debug,
					 .user_fd = user_fd,
					 .event_log = "events" });
}

void capture_close(struct reporter *reporter)
{
	reporter_destroy(reporter);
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
