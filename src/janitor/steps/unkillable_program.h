/* SPDX-License-Identifier: GPL-2.0-or-later */
/* UnkillableStepProgram, for a step whose slurmstepd has not run it. */
#ifndef CGROUP2X_JANITOR_UNKILLABLE_PROGRAM_H
#define CGROUP2X_JANITOR_UNKILLABLE_PROGRAM_H

#include "janitor/steps/tracked_step.h"

/*
 * Start the program with the variables and the time limit that Slurm gives it,
 * and return at once. A child process supervises it, and outlives the janitor
 * if need be. A failure to start is logged.
 */
void unkillable_program_run(const struct context *context,
			    const struct tracked_step *step);

#endif
