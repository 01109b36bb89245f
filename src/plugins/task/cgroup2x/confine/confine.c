/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What cgroup.conf asks for: the life of each controller's cgroups. */
#include "plugins/task/cgroup2x/confine/confine.h"

#include <inttypes.h>

#include "common/cgroup/remove.h"
#include "plugins/task/cgroup2x/confine/limits.h"
#include "plugins/task/cgroup2x/slurm/compat.h"

enum {
	CPUSET,
	MEMORY,
	DEVICES
};

static const struct {
	cgroup_ctl_type_t type;
	const char *name;
	int (*limit_step)(stepd_step_rec_t *step);
} controllers[CONFINE_CONTROLLERS] = {
	[CPUSET] = { CG_CPUS, "cores", limit_step_cores },
	[MEMORY] = { CG_MEMORY, "memory", limit_step_memory },
	[DEVICES] = { CG_DEVICES, "devices", limit_step_devices },
};

int confine_check(void)
{
	if (!xstrcmp(slurm_cgroup_conf.cgroup_plugin, "disabled")) {
		error("cgroup2x: task/cgroup2x needs cgroups, but cgroup.conf "
		      "has CgroupPlugin=disabled");
		return SLURM_ERROR;
	}
	if (slurm_cgroup_conf.constrain_swap_space &&
	    !cgroup_g_has_feature(CG_MEMCG_SWAP)) {
		error("cgroup2x: cgroup.conf has ConstrainSwapSpace=yes, but "
		      "this kernel does not account swap. Boot with "
		      "swapaccount=1, or turn the setting off.");
		return SLURM_ERROR;
	}
	return SLURM_SUCCESS;
}

static int fail(size_t controller)
{
	error("cgroup2x: cannot confine the step's %s as cgroup.conf asks",
	      controllers[controller].name);
	return SLURM_ERROR;
}

int confine_init(struct confinement *confinement)
{
	confinement->wanted[CPUSET] = slurm_cgroup_conf.constrain_cores;
	confinement->wanted[MEMORY] = compat_constrains_memory();
	confinement->wanted[DEVICES] = slurm_cgroup_conf.constrain_devices;
	if (confinement->wanted[MEMORY])
		compat_protect_stepd_from_oom();
	if (compat_init_cpuinfo() != SLURM_SUCCESS)
		return SLURM_ERROR;
	/* Without the cpuset controller, stock runs a step unconfined. */
	for (size_t i = 0; i < CONFINE_CONTROLLERS; i++)
		if (confinement->wanted[i] &&
		    cgroup_g_initialize(controllers[i].type) != SLURM_SUCCESS &&
		    i != CPUSET)
			return fail(i);
	return SLURM_SUCCESS;
}

int confine_step(struct confinement *confinement, stepd_step_rec_t *step)
{
	pid_t stepd = getpid();

	for (size_t i = 0; i < CONFINE_CONTROLLERS; i++) {
		cgroup_ctl_type_t type = controllers[i].type;

		if (!confinement->wanted[i])
			continue;
		if (cgroup_g_step_create(type, step) != SLURM_SUCCESS)
			return fail(i);
		confinement->created[i] = true;
		if (controllers[i].limit_step(step) != SLURM_SUCCESS ||
		    cgroup_g_step_addto(type, &stepd, 1) != SLURM_SUCCESS)
			return fail(i);
	}
	return SLURM_SUCCESS;
}

int confine_task(const struct confinement *confinement, stepd_step_rec_t *step,
		 uint32_t node_tid)
{
	uint32_t id = compat_task_cgroup_id(step, node_tid);
	pid_t pid = step->task[node_tid]->pid;

	for (size_t i = 0; i < CONFINE_CONTROLLERS; i++) {
		cgroup_ctl_type_t type = controllers[i].type;
		bool per_task = i != CPUSET || SLURM_HAS_TASK_CPUSETS;

		if (confinement->created[i] &&
		    (per_task ? cgroup_g_task_addto(type, step, pid, id) :
				cgroup_g_step_addto(type, &pid, 1)) !=
			    SLURM_SUCCESS)
			return fail(i);
	}
	return SLURM_SUCCESS;
}

int confine_task_devices(const struct confinement *confinement,
			 stepd_step_rec_t *step, uint32_t node_tid)
{
	if (confinement->created[DEVICES] &&
	    limit_task_devices(step, node_tid) != SLURM_SUCCESS)
		return fail(DEVICES);
	return SLURM_SUCCESS;
}

int confine_process(const struct confinement *confinement, pid_t pid)
{
	for (size_t i = 0; i < CONFINE_CONTROLLERS; i++)
		if (confinement->created[i] &&
		    cgroup_g_step_addto(controllers[i].type, &pid, 1) !=
			    SLURM_SUCCESS)
			return fail(i);
	return SLURM_SUCCESS;
}

int confine_lower_memory(const struct confinement *confinement,
			 const stepd_step_rec_t *step, uint64_t job_mb,
			 uint64_t step_mb)
{
	if (!confinement->created[MEMORY])
		return SLURM_SUCCESS;
	if (job_mb > step->job_mem || step_mb > step->step_mem) {
		error("cgroup2x: a memory limit can only be lowered: the job "
		      "has %" PRIu64 " MiB and the step %" PRIu64
		      ", and %" PRIu64 " and %" PRIu64 " were asked for",
		      step->job_mem, step->step_mem, job_mb, step_mb);
		return SLURM_ERROR;
	}
	return limit_memory(job_mb, step_mb);
}

int confine_release(struct confinement *confinement, const struct stepcg *cg)
{
	int rc = SLURM_SUCCESS;

	/* On v1 the other controllers do not wait for proctrack. */
	if (cg && cg->hierarchy == HIERARCHY_V1)
		stepcg_prune(cg);
	for (size_t i = 0; i < CONFINE_CONTROLLERS; i++) {
		if (confinement->created[i] &&
		    cgroup_g_step_destroy(controllers[i].type) != SLURM_SUCCESS)
			rc = SLURM_ERROR;
		confinement->created[i] = false;
	}
	return rc;
}
