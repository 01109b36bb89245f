/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the task plugin takes from Slurm, under one name for all of its
 * releases. */
#ifndef CGROUP2X_TASK_SLURM_COMPAT_H
#define CGROUP2X_TASK_SLURM_COMPAT_H

#include "common/cgroup/layout.h"
#include "common/slurm/compat.h"
#include "common/slurm/headers.h"
#include "plugins/task/cgroup2x/confine/rules.h"

/* Whether cgroup.conf and slurm.conf together ask for memory limits. */
bool compat_constrains_memory(void);
struct memory_rule compat_memory_rule(void);
void compat_protect_stepd_from_oom(void);
void compat_limit_kernel_memory(cgroup_limits_t *limits);
bool compat_has_oom_kill_step(const stepd_step_rec_t *step);

/* The line that task/cgroup prints, which workflow tools match. */
void compat_print_oom_line(stepd_step_rec_t *step, uint64_t kills);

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

int compat_load_job(job_info_msg_t **jobs, uint32_t job_id);

#endif
