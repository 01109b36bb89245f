/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The wait at the end of a step. doc/kill-timeline.md has the numbers. */
#ifndef CGROUP2X_PROCTRACK_WAIT_H
#define CGROUP2X_PROCTRACK_WAIT_H

#include "common/cgroup/stepcg.h"
#include "common/report/reporter.h"
#include "plugins/proctrack/cgroup2x/stuck_notice.h"

/*
 * Kill until the step is empty, which is the result, or timeout_ms is over.
 * killed says that SIGKILL has just been sent; if it has not, Slurm is holding
 * it back for a core dump, which gets until the deadline.
 *
 * With survivors this returns only when Slurm's own kill timer has fired,
 * because returning first would cancel it, and with it the drain, the
 * UnkillableStepProgram and the requeue.
 */
bool wait_for_step(const struct stepcg *cg, int64_t timeout_ms, bool killed,
		   struct reporter *reporter, struct stuck_notice *notice);

#endif
