/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Telling a job's owner what is stuck in a step that resists SIGKILL.
 *
 * The janitor finds out what is stuck, and writes that in a note. Only
 * slurmstepd can write to the job's stderr, and only until Slurm's kill timer
 * fires. A thread in slurmstepd therefore passes the note on just before the
 * timer is due.
 */
#ifndef CGROUP2X_PROCTRACK_STUCK_NOTICE_H
#define CGROUP2X_PROCTRACK_STUCK_NOTICE_H

#include <stdatomic.h>

#include "common/cgroup/stepcg.h"
#include "common/report/reporter.h"

/*
 * Nobody waits for the thread, so this struct and all that it points to must
 * last as long as the process. The caller fills in the first four fields.
 */
struct stuck_notice {
	const struct stepcg *cg;
	struct reporter *reporter;
	const char *node;
	int64_t timeout_ms; /* UnkillableStepTimeout */
	atomic_bool is_planned;
	int64_t killed_ms;
};

/*
 * Start the thread, for a step that got SIGKILL at killed_ms and may not die at
 * once. The thread says nothing if the step is empty when the notice is due, or
 * if the janitor has written no note by then. Only the first call has an
 * effect.
 */
void stuck_notice_plan(struct stuck_notice *notice, int64_t killed_ms);

#endif
