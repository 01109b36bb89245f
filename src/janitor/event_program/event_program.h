/* SPDX-License-Identifier: GPL-2.0-or-later */
/* EventProgram: one run at a time, for as long as records are in its queue. */
#ifndef CGROUP2X_JANITOR_EVENT_PROGRAM_EVENT_PROGRAM_H
#define CGROUP2X_JANITOR_EVENT_PROGRAM_EVENT_PROGRAM_H

#include "common/util/backoff.h"
#include "janitor/event_program/thresholds.h"
#include "janitor/forked_call.h"

/* Start from {0}. */
struct event_program {
	bool is_open;
	int inotify_fd; /* once it is open */
	int64_t look_ms; /* at the queue */
	struct forked_call call;
	uint32_t failures;
	pid_t stuck_groups[STUCK_PROGRAMS_MAX];
	size_t stuck_count;
	struct ratelimit failure_lines;
	uint64_t untold_failures;
};

/* Start or collect the run that is due. Returns when more is, or NEVER_MS. */
int64_t event_program_run_due(struct event_program *program,
			      const struct context *context);

/* A run that is under way is left to end by itself. */
void event_program_close(struct event_program *program,
			 const struct context *context);

#endif
