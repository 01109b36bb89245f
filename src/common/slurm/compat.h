/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Calls into Slurm that differ between its releases, and that both plugins
 * need. Each has one form here for all releases.
 */
#ifndef CGROUP2X_SLURM_COMPAT_H
#define CGROUP2X_SLURM_COMPAT_H

#include "common/cgroup/layout.h"
#include "common/slurm/headers.h"

/* Call this before any xcpuinfo_* function. Returns a Slurm error code. */
int compat_init_cpuinfo(void);

/* Find Slurm's cgroups, from the cgroup.conf that this daemon has loaded. */
void compat_find_layout(struct layout *layout);

/* SignalChildrenProcesses of cgroup.conf. It is false before Slurm 23.11. */
bool compat_signals_children(void);

/*
 * The N in the name of a task's cgroup, task_N. node_tid is the task's index on
 * this node.
 */
uint32_t compat_task_cgroup_id(const stepd_step_rec_t *step, uint32_t node_tid);

/*
 * Under srun --wait-for-children, whether a task that exits with an error is
 * over at once, without a wait for its children.
 */
bool compat_bad_exit_ends_task(const stepd_step_rec_t *step);

/* The SLUID, which is Slurm's id for one run of a job. 0 before Slurm 25.11. */
uint64_t compat_sluid(const slurm_step_id_t *id);

/* Whether slurmd may still fork to become a daemon after loading plugins. */
bool compat_may_daemonize_later(void);

#endif
