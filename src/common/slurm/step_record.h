/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What slurmstepd's record says of its step and its job. */
#ifndef CGROUP2X_SLURM_STEP_RECORD_H
#define CGROUP2X_SLURM_STEP_RECORD_H

#include "common/report/event.h"
#include "common/slurm/headers.h"

/* Only what Slurm vouches for. The rest is left empty. */
void step_record_describe(stepd_step_rec_t *step, const char *node,
			  struct event_source *source);

/* Which run of its job the step is of, from 1. What is not known is 0. */
void step_record_find_run(stepd_step_rec_t *step, uint32_t *run,
			  uint64_t *sluid);

#endif
