/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One run of EventProgram. A child of the janitor starts the program and
 * supervises it. The janitor itself never touches the program's file, whose
 * file system may hang. The child enforces the time limit even if the janitor
 * exits. If the child itself hangs, it is killed after CHILD_LIMIT_S.
 *
 * The program runs in slurmd's cgroup, and in no job's. Before each run, its
 * path is checked to be one that only root can change.
 */
#ifndef CGROUP2X_JANITOR_EVENT_PROGRAM_RUN_H
#define CGROUP2X_JANITOR_EVENT_PROGRAM_RUN_H

#include "common/report/reporter.h"
#include "common/settings/node_config.h"

struct event_run {
	const struct node_config *config;
	int64_t limit_ms; /* the program is killed after this long */

	/* These two are the results. */
	struct text failure; /* such as "exited with status 3", or "" */
	pid_t stuck_group; /* a process group that SIGKILL did not end, or 0 */
};

/*
 * The work for child_start(), where data is a struct event_run. It takes the
 * oldest record out of the queue, if there is one, and runs the program with
 * that record on standard input.
 *
 * Returns a negative errno only if no record could be taken, so that the caller
 * can try again. If the program fails, this returns 0 and fills in failure.
 */
int event_run_next(void *data);

#endif
