/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that the task plugin adds to confinement: the process cap, the monitor,
 * and the report of a stranger's SIGKILL. None of it can fail a job.
 */
#ifndef CGROUP2X_TASK_STEP_HOOKS_H
#define CGROUP2X_TASK_STEP_HOOKS_H

#include "common/settings/node_config.h"
#include "common/slurm/headers.h"
#include "plugins/task/cgroup2x/step.h"

/* Before any task is forked. */
void step_hook_prepare(struct step *step, const struct node_config *config,
		       stepd_step_rec_t *record);

/* After all tasks have been forked, and before any runs. */
void step_hook_admit_task(struct step *step, stepd_step_rec_t *record,
			  uint32_t node_tid);

/* True if the step is to be reported as out of memory. */
bool step_hook_task_ended(struct step *step, stepd_step_rec_t *record,
			  const stepd_step_task_info_t *task);

void step_hook_step_ended(struct step *step, stepd_step_rec_t *record);

#endif
