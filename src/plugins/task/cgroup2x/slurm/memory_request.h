/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the job asked for its memory, from slurmstepd's record. */
#ifndef CGROUP2X_TASK_SLURM_MEMORY_REQUEST_H
#define CGROUP2X_TASK_SLURM_MEMORY_REQUEST_H

#include "common/slurm/headers.h"
#include "plugins/task/cgroup2x/oom/request.h"

struct request memory_request_read(const stepd_step_rec_t *step);

#endif
