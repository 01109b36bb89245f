/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The wait at the end of a step, which kills what the tasks have left behind.
 * doc/internals/janitor.md has the timeline.
 */
#ifndef CGROUP2X_PROCTRACK_WAIT_H
#define CGROUP2X_PROCTRACK_WAIT_H

#include "common/cgroup/stepcg.h"
#include "common/report/reporter.h"
#include "plugins/proctrack/cgroup2x/stuck_notice.h"

/*
 * Send SIGKILL at growing intervals, until the step is empty or timeout_ms is
 * over. Returns whether the step is empty. If the first kill does not empty the
 * step at once, this plans the notice for the job's owner.
 *
 * killed says that Slurm has had SIGKILL sent already. If it has not, Slurm is
 * holding SIGKILL back for a core dump. The wait then spares the dumping
 * process until the deadline.
 *
 * With survivors, this returns only after Slurm's own kill timer is due. To
 * return sooner would cancel the timer, and with it the drain, the
 * UnkillableStepProgram and the requeue.
 */
bool wait_for_step(const struct stepcg *cg, int64_t timeout_ms, bool killed,
		   struct reporter *reporter, struct stuck_notice *notice);

#endif
