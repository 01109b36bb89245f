/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ConstrainDevices. */
#include "plugins/task/cgroup2x/confine/limits.h"
#include "plugins/task/cgroup2x/slurm/compat.h"

struct target {
	cgroup_level_t level;
	uint32_t task_id;
};

static int add_rule(void *item, void *data)
{
	const gres_device_t *device = item;
	const struct target *target = data;
	cgroup_limits_t limits;

	cgroup_init_limits(&limits);
	limits.allow_device = device->alloc;
	limits.device = device->dev_desc;
	limits.taskid = target->task_id;
	log_flag(GRES, "cgroup2x: %s %s",
		 device->alloc ? "allowing" : "denying", device->path);
	if (cgroup_g_constrain_set(CG_DEVICES, target->level, &limits) ==
	    SLURM_SUCCESS)
		return 0;
	error("cgroup2x: cannot set the rule for %s", device->path);
	return -1;
}

static int limit(stepd_step_rec_t *step, cgroup_level_t level,
		 uint32_t node_tid)
{
	struct target target = {
		.level = level,
		.task_id = level == CG_LEVEL_TASK ?
				   compat_task_cgroup_id(step, node_tid) :
				   NO_VAL,
	};
	int count;

	if (!compat_can_filter_devices(step) ||
	    (level != CG_LEVEL_JOB && compat_shares_job_devices(step)))
		return SLURM_SUCCESS;
	count = compat_for_each_device(step, level, node_tid, add_rule,
				       &target);
	if (count <= 0)
		return count ? SLURM_ERROR : SLURM_SUCCESS;
	return cgroup_g_constrain_apply(CG_DEVICES, level, target.task_id);
}

int limit_step_devices(stepd_step_rec_t *step)
{
	if (limit(step, CG_LEVEL_JOB, 0) != SLURM_SUCCESS)
		return SLURM_ERROR;
	return limit(step, CG_LEVEL_STEP, 0);
}

int limit_task_devices(stepd_step_rec_t *step, uint32_t node_tid)
{
	return limit(step, CG_LEVEL_TASK, node_tid);
}
