/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The symbols that Slurm looks up in a task plugin. Slurm's own headers declare
 * only its task_g_* wrappers around them. The contracts are Slurm's: see its
 * src/interfaces/task.h.
 */
#ifndef CGROUP2X_TASK_ENTRY_H
#define CGROUP2X_TASK_ENTRY_H

#include "common/slurm/headers.h"

extern const char plugin_name[];
extern const char plugin_type[];
extern const uint32_t plugin_version;

int init(void);
int fini(void);
int task_p_slurmd_batch_request(batch_job_launch_msg_t *request);
int task_p_slurmd_launch_request(launch_tasks_request_msg_t *request,
				 uint32_t node_id, char **error_text);
int task_p_pre_setuid(stepd_step_rec_t *step);
int task_p_pre_launch(stepd_step_rec_t *step);
int task_p_post_term(stepd_step_rec_t *step, stepd_step_task_info_t *task);
int task_p_post_step(stepd_step_rec_t *step);
int task_p_add_pid(pid_t pid);

#if SLURM_HAS_AFFINITY_HOOKS
int task_p_pre_set_affinity(stepd_step_rec_t *step, uint32_t node_tid);
int task_p_set_affinity(stepd_step_rec_t *step, uint32_t node_tid);
int task_p_post_set_affinity(stepd_step_rec_t *step, uint32_t node_tid);
#elif SLURM_HAS_GLOBAL_TASK_IDS
int task_p_pre_launch_priv(stepd_step_rec_t *step, uint32_t node_tid,
			   uint32_t global_tid);
#else
int task_p_pre_launch_priv(stepd_step_rec_t *step, uint32_t node_tid);
#endif

#if SLURM_HAS_SUSPEND_HOOKS
int task_p_slurmd_suspend_job(uint32_t job_id);
int task_p_slurmd_resume_job(uint32_t job_id);
#endif

#if SLURM_HAS_MEMORY_UPDATES
int task_p_update_mem_limit(stepd_step_rec_t *step, uint64_t job_mb,
			    uint64_t step_mb);
#endif

#endif
