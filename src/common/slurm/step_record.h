/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading the identity of a step and its job from stepd_step_rec_t,
 * slurmstepd's record of the step.
 */
#ifndef CGROUP2X_SLURM_STEP_RECORD_H
#define CGROUP2X_SLURM_STEP_RECORD_H

#include "common/report/event.h"
#include "common/slurm/headers.h"

/*
 * Fill in source. A field is left empty unless its value comes from the
 * controller, since a user can forge what srun sends.
 */
void step_record_describe(stepd_step_rec_t *step, const char *node,
			  struct event_source *source);

/*
 * Find which run of its job the step belongs to, counted from 1, and the SLUID
 * of that run, which is Slurm's unique id for it. Each is 0 if Slurm does not
 * say.
 */
void step_record_find_run(stepd_step_rec_t *step, uint32_t *run,
			  uint64_t *sluid);

#endif
