/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reporting an OOM kill: the message, the event record and the job's comment.
 */
#ifndef CGROUP2X_TASK_OOM_REPORT_H
#define CGROUP2X_TASK_OOM_REPORT_H

#include "plugins/task/cgroup2x/oom/explain.h"
#include "plugins/task/cgroup2x/step.h"

/*
 * Report a kill. The caller fills in the blame, the usage, the number of kills
 * and the victims, and this adds the other facts. is_first is true for the
 * step's first report, which also says what the policy does to the step.
 */
void oom_report_kill(struct step *step, struct oom_facts facts, bool is_first);

/*
 * Report the number of kills that have had no report of their own. In a step
 * that ends at its first kill, only the log and the record get this.
 */
void oom_report_unlisted(const struct step *step, uint64_t kills,
			 enum blame blame);

/*
 * Whether the kernel kills the whole step along with its first victim. It then
 * counts each of those processes as an OOM kill.
 */
bool oom_kills_as_group(const struct step *step);

#endif
