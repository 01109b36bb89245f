/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling of an OOM kill: the message, the record and the comment. */
#ifndef CGROUP2X_TASK_OOM_REPORT_H
#define CGROUP2X_TASK_OOM_REPORT_H

#include "plugins/task/cgroup2x/oom/explain.h"
#include "plugins/task/cgroup2x/step.h"

/* Fills in the facts that the step knows. Its first kill names the policy. */
void oom_report_kill(struct step *step, struct oom_facts facts, bool is_first);

void oom_report_unlisted(const struct step *step, uint64_t kills,
			 enum blame blame);

/* Whether the kernel kills all of the step with its first victim, and counts
 * each. */
bool oom_kills_as_group(const struct step *step);

#endif
