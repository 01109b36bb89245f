/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What both plugins take from Slurm, under one name for all of its releases. */
#ifndef CGROUP2X_SLURM_COMPAT_H
#define CGROUP2X_SLURM_COMPAT_H

#include "common/cgroup/layout.h"
#include "common/slurm/headers.h"

/* Before any xcpuinfo_* call. */
int compat_init_cpuinfo(void);
void compat_find_layout(struct layout *layout);
bool compat_signals_children(void);

/* The number in the name of a task's cgroup. */
uint32_t compat_task_cgroup_id(const stepd_step_rec_t *step, uint32_t node_tid);

/* Under --wait-for-children, whether a task that fails waits for none. */
bool compat_bad_exit_ends_task(const stepd_step_rec_t *step);

/* 0 before Slurm 25.11. */
uint64_t compat_sluid(const slurm_step_id_t *id);

/* Whether slurmd may still fork to become a daemon after loading plugins. */
bool compat_may_daemonize_later(void);

#endif
