/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Setting each controller's limits, in cgroups that exist. Slurm's codes. */
#ifndef CGROUP2X_TASK_CONFINE_LIMITS_H
#define CGROUP2X_TASK_CONFINE_LIMITS_H

#include "common/slurm/headers.h"

int cpuset_limit_step(stepd_step_rec_t *step);

int memory_limit_step(stepd_step_rec_t *step);
int memory_set_limits(uint64_t job_mb, uint64_t step_mb);

int devices_limit_step(stepd_step_rec_t *step);
int devices_limit_task(stepd_step_rec_t *step, uint32_t node_tid);

#endif
