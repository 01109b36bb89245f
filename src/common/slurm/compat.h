/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What we take from Slurm, under one name for all of its releases. */
#ifndef CGROUP2X_SLURM_COMPAT_H
#define CGROUP2X_SLURM_COMPAT_H

#include "common/cgroup/layout.h"
#include "common/policy/limits.h"
#include "common/slurm/headers.h"

/* Before any xcpuinfo_* call. */
int compat_init_cpuinfo(void);

void compat_find_layout(struct layout *layout);

bool compat_signals_children(void);

/* Whether cgroup.conf and slurm.conf together ask for memory limits. */
bool compat_constrains_memory(void);
struct memory_rule compat_memory_rule(void);
void compat_protect_stepd_from_oom(void);
void compat_limit_kernel_memory(cgroup_limits_t *limits);
bool compat_has_oom_kill_step(const stepd_step_rec_t *step);

/* The line that task/cgroup prints, which workflow tools match. */
void compat_print_oom_line(stepd_step_rec_t *step, uint64_t kills);

/* The number in the name of a task's cgroup. */
uint32_t compat_task_cgroup_id(const stepd_step_rec_t *step, uint32_t node_tid);

/* Under --wait-for-children, whether a task that fails waits for none. */
bool compat_bad_exit_ends_task(const stepd_step_rec_t *step);

/* Whether the step has all of the job's devices, whatever it asked for. */
bool compat_shares_job_devices(const stepd_step_rec_t *step);
bool compat_can_filter_devices(stepd_step_rec_t *step);

/* Call visit on each gres_device_t of a level. Their number, or negative. */
int compat_for_each_device(stepd_step_rec_t *step, cgroup_level_t level,
			   uint32_t node_tid, ListForF visit, void *data);

/* Have every node of the step kill it. A call to the controller. */
int compat_terminate_step(slurm_step_id_t *id);

/* Likewise with any signal, or one of Slurm's own such as SIG_TERM_KILL. */
int compat_signal_step(slurm_step_id_t *id, uint16_t signal);

/* These two go by job_id or, if that is 0, by the SLUID. */
int compat_load_job(job_info_msg_t **jobs, uint32_t job_id, uint64_t sluid);
bool compat_job_is(const job_info_t *job, uint32_t job_id, uint64_t sluid);

/* 0 before Slurm 25.11. */
uint64_t compat_sluid(const slurm_step_id_t *id);
uint32_t compat_job_id(const job_info_t *job);
void compat_set_job_id(job_desc_msg_t *update, uint32_t job_id);

/* Whether slurmd may still fork to become a daemon after loading plugins. */
bool compat_may_daemonize_later(void);

#endif
