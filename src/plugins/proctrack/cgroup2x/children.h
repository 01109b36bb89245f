/* SPDX-License-Identifier: GPL-2.0-or-later */
/* srun --wait-for-children: a task lasts until its cgroup is empty. */
#ifndef CGROUP2X_PROCTRACK_CHILDREN_H
#define CGROUP2X_PROCTRACK_CHILDREN_H

#include "common/cgroup/stepcg.h"
#include "common/slurm/headers.h"

/*
 * Reap a task that has ended, fill in its status and usage, set *ended to it,
 * and return its pid. Returns 0 if no task has ended and block is false.
 * Returns -ECHILD if all tasks have been reaped.
 */
int children_wait(const struct stepcg *cg, stepd_step_rec_t *step,
		  stepd_step_task_info_t **ended, bool block);

#endif
