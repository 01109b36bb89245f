/* SPDX-License-Identifier: GPL-2.0-or-later */
/* inotify on slurmd's spool folder, which keeps the context's list of jobs. */
#ifndef CGROUP2X_JANITOR_JOB_WATCH_H
#define CGROUP2X_JANITOR_JOB_WATCH_H

#include "janitor/context.h"

struct job_watch {
	int fd;
	int64_t events_ms; /* 0 when some are waiting */
	int64_t read_ms; /* when to read the list next */
	bool told;
};

void job_watch_open(struct job_watch *watch, const struct context *context);
void job_watch_close(struct job_watch *watch, struct context *context);

/* Whether slurmd has just written there, as it also does when it exits. */
bool job_watch_has_events(const struct job_watch *watch);

/* Returns whether there is a new list. */
bool job_watch_attend(struct job_watch *watch, struct context *context);

#endif
