/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Explaining a task that died of a SIGKILL which was not Slurm's or ours. */
#ifndef CGROUP2X_TASK_DEATH_H
#define CGROUP2X_TASK_DEATH_H

#include "common/policy/ratelimit.h"
#include "plugins/task/cgroup2x/monitor/monitor.h"

struct death {
	pid_t pid;
	uint32_t rank;
	uint32_t cgroup_id;
	bool by_sigkill;
	bool by_slurm;
};

struct coroner {
	int64_t start_ms;
	int64_t reaped_cpu_ms; /* of all that slurmstepd has reaped so far */
	int64_t cpu_limit_ms; /* the hard limit that tasks start with, or 0 */
	struct ratelimit limit;
};

void coroner_init(struct coroner *coroner);

/* A limit cannot be read from a task that is dead. */
void coroner_note_limits(struct coroner *coroner, pid_t task);

/* For every task, as it is reaped. */
void coroner_examine(struct coroner *coroner, struct watch *watch,
		     struct monitor *monitor, const struct death *death);

#endif
