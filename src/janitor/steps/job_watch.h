/* SPDX-License-Identifier: GPL-2.0-or-later */
/* inotify on slurmd's spool folder, and the list of jobs that it saves there.
 */
#ifndef CGROUP2X_JANITOR_JOB_WATCH_H
#define CGROUP2X_JANITOR_JOB_WATCH_H

#include "janitor/context.h"
#include "janitor/steps/cred_state.h"

struct job_watch {
	int fd;
	int64_t events_ms; /* 0 when some are waiting */
	int64_t read_ms; /* when to read the list next */
	struct job_list *list; /* NULL while it cannot be read */
	int told; /* the last error that was logged */
};

void job_watch_open(struct job_watch *watch, const struct context *context);
void job_watch_close(struct job_watch *watch, const struct context *context);

/*
 * Returns whether the list has been read anew. With must_be_current, the list
 * that this leaves was slurmd's latest at some moment during the call.
 */
bool job_watch_run_due(struct job_watch *watch, const struct context *context,
		       bool must_be_current);

#endif
