/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a step's processes have been doing: their CPU time, for the storm rule,
 * and their page faults, for the thrash rule.
 */
#ifndef CGROUP2X_TASK_MONITOR_ACTIVITY_H
#define CGROUP2X_TASK_MONITOR_ACTIVITY_H

#include "common/cgroup/stepcg.h"
#include "plugins/task/cgroup2x/storm/rule.h"
#include "plugins/task/cgroup2x/thrash/rule.h"

/*
 * Read the step's CPU time. Returns 0 or a negative errno.
 *
 * On v1 this adds up the processes that are alive. The total can therefore
 * fall, and the call blocks for as long as one of them is stuck in exec.
 */
int activity_read_cpu(const struct stepcg *cg, struct cpu_time *time);

/*
 * Fill in all of a sample but throttled_at_bytes. Returns 0 or a negative
 * errno. This includes activity_read_cpu(), and can block as that does.
 */
int activity_read_faults(const struct stepcg *cg, struct thrash_sample *sample);

/*
 * Fill in the faults and refaults of a zeroed sample, from the content of
 * memory.stat. prefix is what the keys begin with: "total_" on v1, "" on v2.
 */
void activity_parse_faults(const char *stat, const char *prefix,
			   struct thrash_sample *sample);

#endif
