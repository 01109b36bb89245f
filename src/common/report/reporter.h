/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reporting, for slurmstepd and the janitor alike. There are four targets: the
 * user, the slurmd log, the event log, and the queue folder of EventProgram. An
 * event record goes to the last two.
 *
 * A target can hang, and must then hold up neither the caller nor another
 * target. In particular, a hung event log must not keep records from
 * EventProgram, which may be how the site hears of the hang. Each kind of
 * process needs its own way to ensure that:
 *
 * - slurmstepd uses threads. It runs under its job's memory limit, where it
 *   must not fork. Its reporter, in outbox.h, has a queue and a thread for each
 *   target.
 * - The janitor forks all the time, so it must have only one thread. Its
 *   reporter, in janitor/report.h, sends log lines to slurmd, and sends records
 *   to one forked child that writes the event log. It writes to EventProgram's
 *   folder itself, since that is in SlurmdSpoolDir, where the janitor reads and
 *   writes other files in any case.
 *
 * Both reporters write a record with the same two functions, in event_log.h.
 *
 * Apart from the janitor's write to that folder, no function here waits for a
 * target. Each function that takes a reporter accepts NULL.
 */
#ifndef CGROUP2X_REPORT_REPORTER_H
#define CGROUP2X_REPORT_REPORTER_H

#include "common/report/event.h"
#include "common/util/text.h"

#define REPORT_PREFIX "cgroup2x: "

enum report_level {
	REPORT_DEBUG,
	REPORT_INFO,
	/* In slurmstepd, Slurm shows lines of this level to the user too. */
	REPORT_ERROR,
};

enum report_target {
	TO_EVENT_LOG,
	TO_EVENT_PROGRAM,
	TO_USER,
	TO_LOG,
	TARGET_COUNT,
};

/* What the two reporters have in common. */
struct reporter {
	bool debug; /* whether REPORT_DEBUG lines are wanted */
	/* Pass one line on to a target. The line is not needed afterwards. */
	void (*post)(struct reporter *reporter, enum report_target target,
		     enum report_level level, const char *line);
};

/*
 * Show a line to the job's user, after "cgroup2x: ". Only slurmstepd can reach
 * the user. The janitor's reporter drops the line.
 */
void report_user(struct reporter *reporter, const char *line);

/* Write a line to the slurmd log, after "cgroup2x: ". */
void report_log(struct reporter *reporter, enum report_level level,
		const char *format, ...) PRINTF_LIKE(3, 4);

/* Whether a REPORT_DEBUG line would be logged. */
bool report_wants_debug(const struct reporter *reporter);

/*
 * Add the message to the event, and send the event to the event log and to
 * EventProgram. Log the message too, at this level. This frees the event. If
 * the event is NULL, the message is still logged.
 */
void report_event(struct reporter *reporter, enum report_level level,
		  struct json_object *event, const char *message);

/* Call report_user() with the message, and report_event() at REPORT_INFO. */
void report_incident(struct reporter *reporter, struct json_object *event,
		     const char *message);

/*
 * A limit on a kind of line that a job could cause without end. It allows
 * RATELIMIT_BURST lines at once, and then one every RATELIMIT_INTERVAL_MS.
 * Start from {0}.
 */
struct ratelimit {
	/*
	 * The time from which a whole burst is allowed again. Each line puts it
	 * off by RATELIMIT_INTERVAL_MS.
	 */
	int64_t refilled_ms;
};

/* The earliest time at which ratelimit_take() succeeds. */
int64_t ratelimit_ready_ms(const struct ratelimit *limit);

/* Whether a line is allowed now. If it is, this counts it. */
bool ratelimit_take(struct ratelimit *limit, int64_t now_ms);

#endif
