/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * slurmstepd's reporter. Any of the four targets can hang, so each has its own
 * line_queue, with a thread while that queue has lines. reporter.h says why the
 * janitor's reporter differs.
 */
#ifndef CGROUP2X_REPORT_OUTBOX_H
#define CGROUP2X_REPORT_OUTBOX_H

#include "common/report/reporter.h"

struct outbox_config {
	/* Writes a line to the slurmd log, and may block. */
	void (*log)(enum report_level level, const char *line);
	bool debug; /* whether REPORT_DEBUG lines are wanted */
	int user_fd; /* where messages to the user are written */
	const char *event_log; /* its path, or "" if it is off */
	const char *spool_dir; /* NULL if there is no EventProgram */
};

/*
 * Returns NULL if there is no memory. The functions here and in reporter.h
 * accept NULL, so the caller need not check.
 */
struct reporter *outbox_create(const struct outbox_config *config);

/*
 * This does not wait. Queued lines are still delivered, unless no thread can be
 * started for them or the process exits first.
 */
void outbox_destroy(struct reporter *reporter);

/* Wait until all queued lines have been delivered, or until until_ms. */
void outbox_flush(struct reporter *reporter, int64_t until_ms);

#endif
