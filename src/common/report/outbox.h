/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * slurmstepd's reporter. Any of the four targets can hang, so each has a queue,
 * and a thread while there is something in it.
 */
#ifndef CGROUP2X_REPORT_OUTBOX_H
#define CGROUP2X_REPORT_OUTBOX_H

#include "common/report/reporter.h"

struct outbox_config {
	void (*log)(enum report_level level, const char *line);
	bool debug;
	int user_fd;
	const char *event_log; /* "" if it is off */
	const char *spool_dir; /* NULL if there is no EventProgram */
};

/* NULL if memory is short, which the functions below accept. */
struct reporter *outbox_create(const struct outbox_config *config);

/* Lines that are queued are still delivered. */
void outbox_destroy(struct reporter *reporter);

/* Wait for what is queued, until until_ms at most. */
void outbox_flush(struct reporter *reporter, int64_t until_ms);

#endif
