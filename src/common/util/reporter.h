/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The places where we say things: the job's stderr, the slurmd log, the event
 * log and the queue of EventProgram. Any of them can hang, so each has a queue
 * and a thread of its own, and no function here blocks beyond the time that it
 * is given.
 */
#ifndef CGROUP2X_UTIL_REPORTER_H
#define CGROUP2X_UTIL_REPORTER_H

#include "common/util/event.h"
#include "common/util/text.h"

enum report_level {
	REPORT_DEBUG,
	REPORT_INFO,
	REPORT_ERROR, /* in slurmstepd, Slurm copies these to the user */
};

struct report_config {
	void (*log)(enum report_level level, const char *line);
	bool debug;
	int user_fd;
	const char *event_log; /* "" if it is off */
	bool forks_to_record; /* in slurmd; slurmstepd must fork nothing */
	const char *spool_dir; /* NULL if there is no EventProgram */
};

struct reporter;

/* NULL if memory is short, which the functions below accept. */
struct reporter *reporter_create(const struct report_config *config);
void reporter_destroy(struct reporter *reporter);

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

/* Wait for what is queued, until until_ms at most. */
void reporter_flush(struct reporter *reporter, int64_t until_ms);

#endif
