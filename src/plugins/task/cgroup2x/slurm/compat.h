/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the task plugin needs from Slurm, where that differs between Slurm's
 * releases. Each function has one form for all of them.
 */
#ifndef CGROUP2X_TASK_SLURM_COMPAT_H
#define CGROUP2X_TASK_SLURM_COMPAT_H

#include "common/cgroup/layout.h"
#include "common/slurm/compat.h"
#include "common/slurm/headers.h"
#include "plugins/task/cgroup2x/confine/rules.h"

/* Whether cgroup.conf and slurm.conf together ask for memory limits. */
bool compat_constrains_memory(void);

/* The node's memory, and what cgroup.conf says of memory limits. */
struct memory_rule compat_memory_rule(void);

/* Have slurmstepd lower its own oom_score_adj, as task/cgroup does. */
void compat_protect_stepd_from_oom(void);

/* Add the limit for ConstrainKmemSpace, a setting that Slurm 23.11 dropped. */
void compat_limit_kernel_memory(cgroup_limits_t *limits);

/* Whether the step has OOMKillStep. Always false before Slurm 24.11. */
bool compat_has_oom_kill_step(const stepd_step_rec_t *step);

/*
 * Print task/cgroup's line about OOM kills. Workflow tools search for that
 * line, so its words must stay exactly those of the Slurm release.
 */
void compat_print_oom_line(stepd_step_rec_t *step, uint64_t kills);

/* Whether the step has all of the job's devices, whatever it asked for. */
bool compat_shares_job_devices(const stepd_step_rec_t *step);

/* Whether this slurmstepd is allowed to load a device filter. */
bool compat_can_filter_devices(stepd_step_rec_t *step);

/*
 * Call visit on each gres_device_t of the job, the step or one task. Returns
 * the number of devices, or a negative number if a visit has failed.
 */
int compat_for_each_device(stepd_step_rec_t *step, cgroup_level_t level,
			   uint32_t node_tid, ListForF visit, void *data);

/*
 * Have the step killed on all of its nodes. This function and the next two call
 * the controller, so they block. They return Slurm's codes, and set errno.
 */
int compat_terminate_step(slurm_step_id_t *id);

/*
 * Signal the step on all of its nodes. The signal may be one of Slurm's own,
 * such as SIG_TERM_KILL.
 */
int compat_signal_step(slurm_step_id_t *id, uint16_t signal);

/*
 * Load a job's record. *jobs can hold related jobs too, such as the other tasks
 * of an array. Free it with slurm_free_job_info_msg().
 */
int compat_load_job(job_info_msg_t **jobs, uint32_t job_id);

#endif
