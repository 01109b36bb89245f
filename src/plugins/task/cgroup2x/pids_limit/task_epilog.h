/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The cap on a user's task epilog. slurmstepd forks that into its own cgroup,
 * where a cap would deny slurmstepd its threads, and no hook comes in between.
 */
#ifndef CGROUP2X_TASK_PIDS_LIMIT_TASK_EPILOG_H
#define CGROUP2X_TASK_PIDS_LIMIT_TASK_EPILOG_H

#include "common/cgroup/stepcg.h"
#include "plugins/task/cgroup2x/slurm/compat.h"

/* From now on, each run of the epilog moves to a cgroup with this cap. */
int task_epilog_cap(const stepd_step_rec_t *step, const struct stepcg *cg,
		    uint64_t cap);

#endif
