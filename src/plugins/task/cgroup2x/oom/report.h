/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for an OOM kill. doc/why-was-my-job-killed.md lists them. */
#ifndef CGROUP2X_TASK_OOM_REPORT_H
#define CGROUP2X_TASK_OOM_REPORT_H

#include "common/cgroup/memory.h"
#include "plugins/task/cgroup2x/oom/kmsg.h"
#include "plugins/task/cgroup2x/step.h"

/* victim is NULL if it is not known. The step's first kill names the policy. */
void oom_report_kill(struct step *step, const struct kmsg_kill *victim,
		     uint64_t kills, enum blame blame,
		     const struct memory_usage *usage, bool is_first);

void oom_report_unlisted(const struct step *step, uint64_t kills,
			 enum blame blame);

#endif
