/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the task plugin needs from Slurm, in one form for all releases. */
#include "plugins/task/cgroup2x/slurm/compat.h"

#include <inttypes.h>

#if SLURM_SINCE(25, 11)
#include "src/interfaces/namespace.h"
#include "src/slurmd/common/set_oomadj.h"
#endif

bool compat_constrains_memory(void)
{
#if SLURM_SINCE(25, 11)
	if (!(slurm_conf.select_type_param & SELECT_MEMORY))
		return false;
#elif SLURM_SINCE(23, 2)
	if (!(slurm_conf.select_type_param & CR_MEMORY))
		return false;
#endif
	return slurm_cgroup_conf.constrain_ram_space ||
	       slurm_cgroup_conf.constrain_swap_space;
}

struct memory_rule compat_memory_rule(void)
{
	return (struct memory_rule)
	{
#if SLURM_SINCE(23, 2)
		.node_mb = conf->conf_memory_size,
#else
		.node_mb = conf->real_memory_size,
#endif
		.min_ram_mb = slurm_cgroup_conf.min_ram_space,
		.constrain_ram = slurm_cgroup_conf.constrain_ram_space,
		.allowed_ram_percent = slurm_cgroup_conf.allowed_ram_space,
		.allowed_swap_percent = slurm_cgroup_conf.allowed_swap_space,
		.max_ram_percent = slurm_cgroup_conf.max_ram_percent,
		.max_swap_percent = slurm_cgroup_conf.max_swap_percent,
	};
}

/*
 * slurmstepd reads SLURMSTEPD_OOM_ADJ later. A value that the site has set
 * stays.
 */
void compat_protect_stepd_from_oom(void)
{
#if SLURM_SINCE(25, 11)
	set_oom_adj_env(STEPD_OOM_ADJ);
#else
	setenv("SLURMSTEPD_OOM_ADJ", "-1000", 0);
#endif
}

void compat_limit_kernel_memory(cgroup_limits_t *limits)
{
#if SLURM_SINCE(23, 11)
	(void)limits;
#else
	if (slurm_cgroup_conf.constrain_kmem_space)
		limits->kmem_limit_in_bytes =
			limit_for_kmem(limits->limit_in_bytes,
				       slurm_cgroup_conf.allowed_kmem_space,
				       slurm_cgroup_conf.max_kmem_percent,
				       slurm_cgroup_conf.min_kmem_space);
#endif
}

bool compat_has_oom_kill_step(const stepd_step_rec_t *step)
{
#if SLURM_SINCE(24, 11)
	return step->oom_kill_step;
#else
	(void)step;
	return false;
#endif
}

void compat_print_oom_line(stepd_step_rec_t *step, uint64_t kills)
{
	char id[64];

	log_build_step_id_str(&step->step_id, id, sizeof(id),
			      STEP_ID_FLAG_NONE);
#if SLURM_SINCE(23, 2)
	error("Detected %" PRIu64 " oom_kill event%s in %s. Some of the step "
	      "tasks have been OOM Killed.",
	      kills, kills == 1 ? "" : "s", id);
#else
	error("Detected %" PRIu64
	      " oom-kill event(s) in %s. Some of your processes may have been "
	      "killed by the cgroup out-of-memory handler.",
	      kills, id);
#endif
}

bool compat_shares_job_devices(const stepd_step_rec_t *step)
{
	uint32_t id = step->step_id.step_id;

#if SLURM_SINCE(23, 11)
	if (step->flags & LAUNCH_EXT_LAUNCHER)
		return true;
#endif
	return id == SLURM_BATCH_SCRIPT || id == SLURM_EXTERN_CONT ||
	       id == SLURM_INTERACTIVE_STEP;
}

/* In a user namespace, slurmstepd needs a BPF token to load the filter. */
bool compat_can_filter_devices(stepd_step_rec_t *step)
{
#if SLURM_SINCE(25, 11)
	return namespace_g_can_bpf(step) || cgroup_g_bpf_get_token() > 0;
#else
	(void)step;
	return true;
#endif
}

int compat_for_each_device(stepd_step_rec_t *step, cgroup_level_t level,
			   uint32_t node_tid, ListForF visit, void *data)
{
	bool is_job = level == CG_LEVEL_JOB;
	bool is_task = level == CG_LEVEL_TASK;
#if SLURM_SINCE(23, 2)
	stepd_step_rec_t *owner = step;
#else
	pid_t owner = is_task ? step->task[node_tid]->pid : 0;
#endif
	__auto_type devices = gres_g_get_devices(
		is_job ? step->job_gres_list : step->step_gres_list, is_job,
		is_task ? step->accel_bind_type : 0,
		is_task ? step->tres_bind : NULL, (int)node_tid, owner);
	int count;

	if (!devices)
		return 0;
	count = list_for_each(devices, visit, data);
	list_destroy(devices);
	return count;
}

int compat_terminate_step(slurm_step_id_t *id)
{
#if SLURM_SINCE(25, 11)
	return slurm_terminate_job_step(id);
#else
	return slurm_terminate_job_step(id->job_id, id->step_id);
#endif
}

int compat_signal_step(slurm_step_id_t *id, uint16_t signal)
{
#if SLURM_SINCE(25, 11)
	return slurm_kill_job_step(id, signal, 0);
#elif SLURM_SINCE(23, 11)
	return slurm_kill_job_step(id->job_id, id->step_id, signal, 0);
#else
	return slurm_kill_job_step(id->job_id, id->step_id, signal);
#endif
}

int compat_load_job(job_info_msg_t **jobs, uint32_t job_id)
{
#if SLURM_SINCE(26, 5)
	slurm_step_id_t id = SLURM_STEP_ID_INITIALIZER;

	id.job_id = job_id;
	return slurm_load_job(jobs, id, SHOW_ALL | SHOW_LOCAL);
#else
	return slurm_load_job(jobs, job_id, SHOW_ALL | SHOW_LOCAL);
#endif
}
