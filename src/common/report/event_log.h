/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writing an event record to the event log, and to the queue of EventProgram.
 * Both writes can block. reporter.h says who makes them.
 */
#ifndef CGROUP2X_REPORT_EVENT_LOG_H
#define CGROUP2X_REPORT_EVENT_LOG_H

#include "common/report/reporter.h"

/*
 * The event log or the queue. Of several failures in a row to write to it, only
 * the first is logged.
 */
struct record_target {
	/* This is called to log a failure. */
	void (*log)(enum report_level level, const char *line);
	bool is_failing; /* whether the last write failed */
	/* The path of the event log or, for the queue, of SlurmdSpoolDir. */
	char path[TEXT_SIZE];
};

/*
 * Add a line to the event log. The log must be a regular file of this process's
 * user, with no other link to it, and is given mode 0600. It is opened anew
 * each time, so it can be rotated without notice. If only a part of the line
 * fits on the disk, that part is taken back, provided that the log could be
 * locked.
 */
void record_to_log(struct record_target *target, const char *line);

/* Add a line to the queue of EventProgram: see event_queue.h. */
void record_to_program(struct record_target *target, const char *line);

#endif
