/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls to the controller that a step in trouble may make. */
#ifndef CGROUP2X_TASK_SLURM_CALLS_H
#define CGROUP2X_TASK_SLURM_CALLS_H

#include "common/slurm/headers.h"
#include "plugins/task/cgroup2x/step.h"

/* Give them to the step, which must have its settings. Makes no call. */
void step_calls_prepare(struct step *step, const stepd_step_rec_t *record);

#endif
