/* SPDX-License-Identifier: GPL-2.0-or-later */
/* UnkillableStepProgram, for a step whose slurmstepd has not run it. */
#ifndef CGROUP2X_JANITOR_UNKILLABLE_PROGRAM_H
#define CGROUP2X_JANITOR_UNKILLABLE_PROGRAM_H

#include "janitor/steps/tracked_step.h"

/* Runs it as Slurm does, on a thread of its own, and returns at once. */
void unkillable_program_run(const struct context *context,
			    const struct tracked_step *step);

#endif
