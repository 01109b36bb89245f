/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Telling a job's owner what is stuck. The janitor finds that out, and leaves a
 * note. Only slurmstepd can write to the job's stderr, and only until Slurm's
 * kill timer ends it, so a thread passes the note on just before that.
 */
#ifndef CGROUP2X_PROCTRACK_STUCK_NOTICE_H
#define CGROUP2X_PROCTRACK_STUCK_NOTICE_H

#include <stdatomic.h>

#include "common/cgroup/stepcg.h"
#include "common/report/reporter.h"

/* It must last as long as the process, and so must all that it points to. */
struct stuck_notice {
	const struct stepcg *cg;
	struct reporter *reporter;
	const char *node;
	int64_t timeout_ms; /* UnkillableStepTimeout */
	atomic_bool is_planned;
	int64_t killed_ms;
};

/*
 * The step may not go at once after its SIGKILL at killed_ms. Only the first
 * call counts.
 */
void stuck_notice_plan(struct stuck_notice *notice, int64_t killed_ms);

#endif
