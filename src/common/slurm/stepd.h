/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What both plugins take from slurmstepd's record of its step. */
#ifndef CGROUP2X_SLURM_STEPD_H
#define CGROUP2X_SLURM_STEPD_H

#include "common/cgroup/step.h"
#include "common/slurm/headers.h"
#include "common/slurm/site.h"

void stepd_describe(stepd_step_rec_t *step, const struct site *site,
		    struct event_source *source);

#endif
