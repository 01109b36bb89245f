/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The symbols that Slurm looks up in a proctrack plugin. Slurm's own headers
 * declare only its proctrack_g_* wrappers around them. The contracts are
 * Slurm's: see its src/interfaces/proctrack.h.
 */
#ifndef CGROUP2X_PROCTRACK_ENTRY_H
#define CGROUP2X_PROCTRACK_ENTRY_H

#include "common/slurm/headers.h"

extern const char plugin_name[];
extern const char plugin_type[];
extern const uint32_t plugin_version;

int init(void);
int fini(void);
int proctrack_p_create(stepd_step_rec_t *step);
int proctrack_p_add(stepd_step_rec_t *step, pid_t pid);
int proctrack_p_signal(uint64_t id, int signal);
int proctrack_p_wait(uint64_t id);
int proctrack_p_destroy(uint64_t id);
uint64_t proctrack_p_find(pid_t pid);
bool proctrack_p_has_pid(uint64_t id, pid_t pid);
int proctrack_p_get_pids(uint64_t id, pid_t **pids, int *count);
#if SLURM_HAS_WAIT_FOR_CHILDREN
int proctrack_p_wait_for_any_task(stepd_step_rec_t *step,
				  stepd_step_task_info_t **ended, bool block);
#endif

#endif
