/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Running the site's EventProgram for each event record. The records wait in a
 * folder: see event_queue.h. The janitor watches that folder, and runs the
 * program for one record at a time, oldest first.
 */
#ifndef CGROUP2X_JANITOR_EVENT_PROGRAM_EVENT_PROGRAM_H
#define CGROUP2X_JANITOR_EVENT_PROGRAM_EVENT_PROGRAM_H

#include "common/util/backoff.h"
#include "janitor/event_program/thresholds.h"
#include "janitor/forked_call.h"

/* Start from {0}. */
struct event_program {
	bool is_open; /* true if inotify_fd has been set */
	int inotify_fd; /* watches the folder; negative if that has failed */
	int64_t look_ms; /* when to look at the queue next; 0 means at once */
	struct forked_call call; /* the child that supervises the present run */
	uint32_t failures; /* how many calls of back_off() in a row */
	/* The process groups of earlier runs that resist SIGKILL. */
	pid_t stuck_groups[STUCK_PROGRAMS_MAX];
	size_t stuck_count;
	struct ratelimit failure_lines; /* for log lines about failed runs */
	uint64_t unlogged_failures; /* how many lines that limit has dropped */
};

/*
 * Start the run that is due, or collect the one that has ended. Returns when to
 * call this again, or NEVER_MS.
 */
int64_t event_program_run_due(struct event_program *program,
			      const struct context *context);

/* Stop watching the queue. A run that is under way is left to end by itself. */
void event_program_close(struct event_program *program,
			 const struct context *context);

#endif
