/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The cap on a user's task epilog, which is srun's --task-epilog.
 *
 * slurmstepd forks the epilog in its own cgroup. That cgroup cannot be capped,
 * or slurmstepd could be denied its threads. Slurm has no hook between the fork
 * and the exec, so a fork handler moves the epilog to a cgroup of its own.
 */
#ifndef CGROUP2X_TASK_PIDS_LIMIT_TASK_EPILOG_H
#define CGROUP2X_TASK_PIDS_LIMIT_TASK_EPILOG_H

#include "common/cgroup/stepcg.h"
#include "plugins/task/cgroup2x/slurm/compat.h"

/*
 * Make that cgroup with this cap, and install the fork handler. Call this only
 * once. Returns 0 or a negative errno.
 */
int task_epilog_cap(const stepd_step_rec_t *step, const struct stepcg *cg,
		    uint64_t cap);

#endif
