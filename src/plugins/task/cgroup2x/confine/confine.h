/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What cgroup.conf asks for, through Slurm's cgroup layer, which the
 * accounting plugin shares. These return Slurm's codes, and a failure fails
 * the launch.
 */
#ifndef CGROUP2X_TASK_CONFINE_CONFINE_H
#define CGROUP2X_TASK_CONFINE_CONFINE_H

#include "common/cgroup/stepcg.h"
#include "common/slurm/headers.h"

#define CONFINE_CONTROLLERS 3

struct confinement {
	bool wanted[CONFINE_CONTROLLERS];
	bool created[CONFINE_CONTROLLERS];
};

/* Whether cgroup.conf can be honoured at all. */
int confine_check(void);

int confine_init(struct confinement *confinement);
int confine_step(struct confinement *confinement, stepd_step_rec_t *step);
int confine_task(const struct confinement *confinement, stepd_step_rec_t *step,
		 uint32_t node_tid);

/* After confine_task() and the task's CPU binding, which picks its devices. */
int confine_task_devices(const struct confinement *confinement,
			 stepd_step_rec_t *step, uint32_t node_tid);

/* A process that the extern step has adopted. */
int confine_process(const struct confinement *confinement, pid_t pid);

int confine_lower_memory(const struct confinement *confinement,
			 const stepd_step_rec_t *step, uint64_t job_mb,
			 uint64_t step_mb);

/* cg may be NULL. */
int confine_release(struct confinement *confinement, const struct stepcg *cg);

#endif
