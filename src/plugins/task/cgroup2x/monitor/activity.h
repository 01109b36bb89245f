/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a step's processes have been doing: CPU time, and page faults. */
#ifndef CGROUP2X_TASK_MONITOR_ACTIVITY_H
#define CGROUP2X_TASK_MONITOR_ACTIVITY_H

#include "common/cgroup/stepcg.h"
#include "plugins/task/cgroup2x/storm/rule.h"
#include "plugins/task/cgroup2x/thrash/rule.h"

/*
 * On v1 both add up the live processes, so the CPU time can fall, and both
 * block for as long as one of those is stuck in exec.
 */
int activity_read_cpu(const struct stepcg *cg, struct cpu_time *time);
int activity_read_faults(const struct stepcg *cg, struct thrash_sample *sample);

/* The parser behind that, for a memory.stat whose keys have this prefix. */
void activity_parse_faults(const char *stat, const char *prefix,
			   struct thrash_sample *sample);

#endif
