/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The calls to the controller that a step in trouble may make: to end the step
 * on all of its nodes, to send the memory signal, and to write the job's
 * comment. A healthy step makes none.
 */
#ifndef CGROUP2X_TASK_SLURM_CALLS_H
#define CGROUP2X_TASK_SLURM_CALLS_H

#include "common/slurm/headers.h"
#include "plugins/task/cgroup2x/step.h"

/*
 * Fill in the fields of the step through which those calls are made. The step
 * must have its cgroup, reporter and settings already. This makes no call.
 */
void step_calls_prepare(struct step *step, const stepd_step_rec_t *record);

#endif
