/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Killing and removing a step from outside. Neither touches a cgroup that a
 * new run of the job is taking, or has taken.
 */
#ifndef CGROUP2X_JANITOR_CLEANUP_H
#define CGROUP2X_JANITOR_CLEANUP_H

#include "janitor/steps/tracked_step.h"

/* Note the job's end for a later slurmd, whose list will not have the job. */
void cleanup_note_job_over(const struct tracked_step *step,
			   const struct stepcg *cg,
			   const struct context *context);

/* SIGCONT and SIGTERM, as for a cancel. False if it has to be tried again. */
bool cleanup_terminate(struct tracked_step *step, const struct stepcg *cg,
		       const struct context *context);

/* Spares slurmstepd, whatever is dumping core, and helpers unless asked. */
void cleanup_kill(struct tracked_step *step, const struct stepcg *cg,
		  bool helpers, const struct context *context);

int cleanup_remove(struct tracked_step *step, const struct stepcg *cg,
		   const struct context *context);

/*
 * slurmstepd shares its job's memory.high. Files in /dev/shm can keep a job
 * above that after its tasks have gone, and the kernel then slows slurmstepd so
 * much that it cannot end the step. So memory.high goes once the job is over.
 * memory.max stays.
 */
void cleanup_lift_throttle(const struct tracked_step *step,
			   const struct stepcg *cg,
			   const struct context *context);

#endif
