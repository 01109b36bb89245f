/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's numbers for jobs and steps. */
#ifndef CGROUP2X_JANITOR_SLURM_IDS_H
#define CGROUP2X_JANITOR_SLURM_IDS_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Slurm's step id for a name such as "batch", "extern", "interactive" or "3".
 * Any other name, such as "helpers", gives Slurm's NO_VAL.
 */
uint32_t step_number_of(const char *step);

/*
 * Whether this is the id of a job of "srun --no-allocate". Neither slurmd nor
 * the controller lists such a job.
 */
bool job_is_no_allocate(uint32_t job_id);

#endif
