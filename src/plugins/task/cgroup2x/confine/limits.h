/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Setting each controller's limits, in cgroups that exist. Slurm's codes. */
#ifndef CGROUP2X_TASK_CONFINE_LIMITS_H
#define CGROUP2X_TASK_CONFINE_LIMITS_H

#include "common/slurm/headers.h"

int limit_step_cores(stepd_step_rec_t *step);

int limit_step_memory(stepd_step_rec_t *step);
int limit_memory(uint64_t job_mb, uint64_t step_mb);

int limit_step_devices(stepd_step_rec_t *step);
int limit_task_devices(stepd_step_rec_t *step, uint32_t node_tid);

#endif
