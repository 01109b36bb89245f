/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Saying things, to the user, the slurmd log and the event record. Nothing here
 * blocks, and each function accepts a NULL reporter.
 */
#ifndef CGROUP2X_REPORT_REPORTER_H
#define CGROUP2X_REPORT_REPORTER_H

#include "common/report/event.h"
#include "common/util/text.h"

#define REPORT_PREFIX "cgroup2x: "

enum report_level {
	REPORT_DEBUG,
	REPORT_INFO,
	REPORT_ERROR, /* in slurmstepd, Slurm copies these to the user */
};

enum report_target {
	TO_EVENT_LOG,
	TO_EVENT_PROGRAM,
	TO_USER,
	TO_LOG,
	TARGET_COUNT,
};

/* slurmstepd delivers on threads, and the janitor through other processes. */
struct reporter {
	bool debug;
	void (*post)(struct reporter *reporter, enum report_target target,
		     enum report_level level, const char *line);
};

/* Each puts "cgroup2x: " before the line. */
void report_user(struct reporter *reporter, const char *line);
void report_log(struct reporter *reporter, enum report_level level,
		const char *format, ...) PRINTF_LIKE(3, 4);
bool report_wants_debug(const struct reporter *reporter);

/* Record the event with its message, and log that. Takes over the event. */
void report_event(struct reporter *reporter, enum report_level level,
		  struct json_object *event, const char *message);

/* The same, and tell the user too. */
void report_incident(struct reporter *reporter, struct json_object *event,
		     const char *message);

/* For lines that can come without end. Start from {0}. */
struct ratelimit {
	int64_t paid_until_ms;
};

/* The earliest time at which ratelimit_take() succeeds. */
int64_t ratelimit_ready_ms(const struct ratelimit *limit);

/* Allows a burst, and after that one line an interval. */
bool ratelimit_take(struct ratelimit *limit, int64_t now_ms);

#endif
