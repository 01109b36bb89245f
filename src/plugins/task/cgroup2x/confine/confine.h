/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The limits that cgroup.conf asks for: cores, memory and devices. They are set
 * as task/cgroup sets them, through Slurm's own cgroup layer, because the
 * accounting plugin shares that layer.
 *
 * These functions return SLURM_SUCCESS or SLURM_ERROR, and log their own
 * failures. A failure during a launch fails the launch.
 */
#ifndef CGROUP2X_TASK_CONFINE_CONFINE_H
#define CGROUP2X_TASK_CONFINE_CONFINE_H

#include "common/cgroup/stepcg.h"
#include "common/slurm/headers.h"

#define CONFINE_CONTROLLERS 3

/*
 * For each controller: whether cgroup.conf asks for it, and whether the step's
 * cgroup has been made in it. Start from {0}.
 */
struct confinement {
	bool wanted[CONFINE_CONTROLLERS];
	bool created[CONFINE_CONTROLLERS];
};

/* Fails if cgroup.conf cannot be honoured on this node at all. */
int confine_check(void);

/* Choose the controllers and initialize them, when slurmstepd starts. */
int confine_init(struct confinement *confinement);

/* Make the cgroups of the job and the step, and set their limits. */
int confine_step(struct confinement *confinement, stepd_step_rec_t *step);

/* Move a task that has been forked into its cgroups. */
int confine_task(const struct confinement *confinement, stepd_step_rec_t *step,
		 uint32_t node_tid);

/*
 * Limit a task to its own devices. Call this after confine_task(), and after
 * the task has been bound to its CPUs, since they can decide which devices it
 * gets.
 */
int confine_task_devices(const struct confinement *confinement,
			 stepd_step_rec_t *step, uint32_t node_tid);

/* Move a process that the extern step has adopted into the step's cgroups. */
int confine_process(const struct confinement *confinement, pid_t pid);

/* Lower the memory limits of a running job and step. Refuses to raise one. */
int confine_lower_memory(const struct confinement *confinement,
			 const stepd_step_rec_t *step, uint64_t job_mb,
			 uint64_t step_mb);

/* Have Slurm remove the cgroups that confine_step() made. cg may be NULL. */
int confine_release(struct confinement *confinement, const struct stepcg *cg);

#endif
