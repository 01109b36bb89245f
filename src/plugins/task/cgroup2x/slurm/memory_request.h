/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the job asked for its memory, from slurmstepd's record. */
#ifndef CGROUP2X_TASK_SLURM_MEMORY_REQUEST_H
#define CGROUP2X_TASK_SLURM_MEMORY_REQUEST_H

#include "common/slurm/headers.h"
#include "plugins/task/cgroup2x/oom/request.h"

/*
 * In slurmd, as it starts. From 23.02 slurmstepd is not told of DefMemPerCPU
 * and DefMemPerNode, but it does inherit slurmd's environment.
 */
void memory_request_pass_on_default(void);
struct request memory_request_read(const stepd_step_rec_t *step);

#endif
