/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The life of all that the task plugin adds to confinement: the process cap,
 * the monitor, and the report of an unexplained SIGKILL. The entry points call
 * these functions in the order in which they stand here. A failure in any of
 * them costs a feature, and never fails the job.
 */
#ifndef CGROUP2X_TASK_STEP_HOOKS_H
#define CGROUP2X_TASK_STEP_HOOKS_H

#include "common/settings/node_config.h"
#include "common/slurm/headers.h"
#include "plugins/task/cgroup2x/step.h"

/*
 * Fill in the step from slurmstepd's record, cap its processes and create its
 * monitor. Call this after confine_step(), and before any task is forked. For
 * the extern step, this also starts the monitor's thread.
 */
void step_hook_prepare(struct step *step, const struct node_config *config,
		       stepd_step_rec_t *record);

/*
 * Call this for each task, after all tasks have been forked and before any of
 * them runs. The first call starts the monitor's thread.
 */
void step_hook_admit_task(struct step *step, stepd_step_rec_t *record,
			  uint32_t node_tid);

/*
 * Call this for each task that has been reaped. The last call stops the
 * monitor. Returns true if Slurm is to report the step as out of memory.
 */
bool step_hook_task_ended(struct step *step, stepd_step_rec_t *record,
			  const stepd_step_task_info_t *task);

/*
 * Call this after proctrack's wait, and before confine_release(). It accounts
 * for the OOM kills that came after the last task's exit.
 */
void step_hook_step_ended(struct step *step, stepd_step_rec_t *record);

#endif
