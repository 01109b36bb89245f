/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One run of EventProgram, watched by a child of the janitor's. That child
 * touches the program's file, and keeps the time limit if the janitor exits.
 */
#ifndef CGROUP2X_JANITOR_EVENT_PROGRAM_RUN_H
#define CGROUP2X_JANITOR_EVENT_PROGRAM_RUN_H

#include "common/report/reporter.h"
#include "common/settings/node_config.h"

struct event_run {
	const struct node_config *config;
	int64_t limit_ms;
	/* The results. */
	struct text failure; /* such as "exited with status 3", or "" */
	pid_t stuck_group; /* a process group that SIGKILL did not end, or 0 */
};

/*
 * Work for child_start(), on a struct event_run: give the oldest record,
 * if there is one, to the program. Fails only if that record is still in the
 * queue.
 */
int event_run_next(void *data);

#endif
