/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Calls into Slurm that differ between its releases. */
#include "common/slurm/compat.h"

int compat_init_cpuinfo(void)
{
#if SLURM_SINCE(25, 5)
	return SLURM_SUCCESS;
#else
	return xcpuinfo_init();
#endif
}

void compat_find_layout(struct layout *layout)
{
	const char *mount = slurm_cgroup_conf.cgroup_mountpoint;
#if SLURM_SINCE(25, 11)
	const char *slice = slurm_cgroup_conf.cgroup_slice;
#else
	const char *slice = NULL;
#endif

	*layout = layout_at(mount ? mount : "");
	layout_locate(layout, slice,
		      SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 1),
		      getpid());
}

bool compat_signals_children(void)
{
#if SLURM_SINCE(23, 11)
	return slurm_cgroup_conf.signal_children_processes;
#else
	return false;
#endif
}

uint32_t compat_task_cgroup_id(const stepd_step_rec_t *step, uint32_t node_tid)
{
#if SLURM_HAS_GLOBAL_TASK_IDS
	uint32_t offset = step->het_job_task_offset;

	return step->task[node_tid]->gtid + (offset == NO_VAL ? 0 : offset);
#else
	(void)step;
	return node_tid;
#endif
}

bool compat_bad_exit_ends_task(const stepd_step_rec_t *step)
{
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 5, 2)
	return step->flags & LAUNCH_KILL_ON_BAD_EXIT;
#else
	(void)step;
	return true;
#endif
}

uint64_t compat_sluid(const slurm_step_id_t *id)
{
#if SLURM_SINCE(25, 11)
	return id->sluid;
#else
	(void)id;
	return 0;
#endif
}

bool compat_may_daemonize_later(void)
{
	/* A slurmd that a reconfigure has started is a daemon already. */
	return !SLURM_SINCE(24, 11) && conf->daemonize &&
	       !getenv("SLURMD_RECONF");
}
