/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a record goes: the event log, and the queue of EventProgram. */
#ifndef CGROUP2X_REPORT_EVENT_LOG_H
#define CGROUP2X_REPORT_EVENT_LOG_H

#include "common/report/reporter.h"

/* One of the two. Only the first failure in a row is logged. */
struct record_target {
	void (*log)(enum report_level level, const char *line);
	bool is_failing;
	char path[TEXT_SIZE]; /* of the event log, or of SlurmdSpoolDir */
};

/* Both can block. */
void record_to_log(struct record_target *target, const char *line);
void record_to_program(struct record_target *target, const char *line);

#endif
