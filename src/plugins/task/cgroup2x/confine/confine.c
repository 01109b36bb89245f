/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The limits that cgroup.conf asks for. How each controller is limited comes
 * first, and then the life of the cgroups, which is the same for all three.
 */
#include "plugins/task/cgroup2x/confine/confine.h"

#include <inttypes.h>

#include "common/cgroup/remove.h"
#include "common/util/text.h"
#include "plugins/task/cgroup2x/slurm/compat.h"

static int set_cpus(cgroup_level_t level, char *cpus, char *mems,
		    stepd_step_rec_t *step)
{
	cgroup_limits_t limits;

	cgroup_init_limits(&limits);
	limits.allow_cores = cpus;
	limits.allow_mems = mems;
	limits.step = step;
	return cgroup_g_constrain_set(CG_CPUS, level, &limits);
}

/*
 * Set the cpusets of the user, the job and the step. On v1 a cpuset must lie
 * within its parent's, so they are set in that order.
 */
static int set_cpus_from_top(stepd_step_rec_t *step, char *job_cpus,
			     char *step_cpus)
{
	cgroup_limits_t *all = cgroup_g_constrain_get(CG_CPUS, CG_LEVEL_SLURM);
	char *user_cpus;
	int rc;

	if (!all) {
		info("cgroup2x: ConstrainCores has no effect on this step: "
		     "Slurm's cgroups have no cpuset");
		return SLURM_SUCCESS;
	}
	user_cpus = xstrdup_printf("%s,%s", job_cpus, all->allow_cores);
	rc = set_cpus(CG_LEVEL_USER, user_cpus, all->allow_mems, step);
	if (rc == SLURM_SUCCESS)
		rc = set_cpus(CG_LEVEL_JOB, job_cpus, all->allow_mems, step);
	if (rc == SLURM_SUCCESS)
		rc = set_cpus(CG_LEVEL_STEP, step_cpus, all->allow_mems, step);
	xfree(user_cpus);
	cgroup_free_limits(all);
	return rc;
}

/* ConstrainCores. */
static int limit_step_cores(stepd_step_rec_t *step)
{
	char *job_cpus = NULL;
	char *step_cpus = NULL;
	int rc = xcpuinfo_abs_to_mac(step->job_alloc_cores, &job_cpus);

	if (rc == SLURM_SUCCESS)
		rc = xcpuinfo_abs_to_mac(step->step_alloc_cores, &step_cpus);
	if (rc == SLURM_SUCCESS) {
		rc = set_cpus_from_top(step, job_cpus, step_cpus);
		cpu_freq_cgroup_validate(step, step_cpus);
	} else {
		/* task/cgroup does not fail the launch for this either. */
		error("cgroup2x: ConstrainCores has no effect on this step: "
		      "this node has no CPUs for the cores %s",
		      step->job_alloc_cores);
		rc = SLURM_SUCCESS;
	}
	xfree(job_cpus);
	xfree(step_cpus);
	return rc;
}

static int set_memory(cgroup_level_t level, uint64_t request_mb)
{
	const struct memory_rule rule = compat_memory_rule();
	const struct memory_limits sizes = limits_for_memory(&rule, request_mb);
	bool swap = slurm_cgroup_conf.constrain_swap_space;
	cgroup_limits_t limits;

	cgroup_init_limits(&limits);
	limits.limit_in_bytes = sizes.hard_bytes;
	limits.soft_limit_in_bytes = sizes.soft_bytes;
	limits.memsw_limit_in_bytes = swap ? sizes.with_swap_bytes : NO_VAL64;
	limits.swappiness =
		swap ? slurm_cgroup_conf.memory_swappiness : NO_VAL64;
	compat_limit_kernel_memory(&limits);
	verbose("cgroup2x: the %s has %" PRIu64
		" MiB, and is limited to %s; with swap: %s",
		level == CG_LEVEL_JOB ? "job" : "step", request_mb,
		size_word(sizes.hard_bytes).str,
		swap ? size_word(sizes.with_swap_bytes).str : "no limit");
	return cgroup_g_constrain_set(CG_MEMORY, level, &limits);
}

static int limit_memory(uint64_t job_mb, uint64_t step_mb)
{
	if (set_memory(CG_LEVEL_JOB, job_mb) != SLURM_SUCCESS)
		return SLURM_ERROR;
	return set_memory(CG_LEVEL_STEP, step_mb);
}

/* ConstrainRAMSpace and ConstrainSwapSpace. */
static int limit_step_memory(stepd_step_rec_t *step)
{
	return limit_memory(step->job_mem, step->step_mem);
}

struct device_target {
	cgroup_level_t level;
	uint32_t task_id;
};

/* Allow or deny one gres_device_t. A negative result stops Slurm's loop. */
static int add_device_rule(void *item, void *data)
{
	const gres_device_t *device = item;
	const struct device_target *target = data;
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

/* ConstrainDevices, for a job, a step or a task. Only a task needs node_tid. */
static int limit_devices(stepd_step_rec_t *step, cgroup_level_t level,
			 uint32_t node_tid)
{
	struct device_target target = {
		.level = level,
		.task_id = level == CG_LEVEL_TASK ?
				   compat_task_cgroup_id(step, node_tid) :
				   NO_VAL,
	};
	int count;

	if (!compat_can_filter_devices(step) ||
	    (level != CG_LEVEL_JOB && compat_shares_job_devices(step)))
		return SLURM_SUCCESS;
	count = compat_for_each_device(step, level, node_tid, add_device_rule,
				       &target);
	if (count < 0)
		return SLURM_ERROR;
	if (count == 0)
		return SLURM_SUCCESS;
	return cgroup_g_constrain_apply(CG_DEVICES, level, target.task_id);
}

static int limit_step_devices(stepd_step_rec_t *step)
{
	if (limit_devices(step, CG_LEVEL_JOB, 0) != SLURM_SUCCESS)
		return SLURM_ERROR;
	return limit_devices(step, CG_LEVEL_STEP, 0);
}

static int limit_task_devices(stepd_step_rec_t *step, uint32_t node_tid)
{
	return limit_devices(step, CG_LEVEL_TASK, node_tid);
}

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
	/*
	 * A missing cpuset controller is no failure. task/cgroup runs the step
	 * on all cores in that case, and so do we.
	 */
	for (size_t i = 0; i < CONFINE_CONTROLLERS; i++) {
		int rc;

		if (!confinement->wanted[i])
			continue;
		rc = cgroup_g_initialize(controllers[i].type);
		if (rc != SLURM_SUCCESS && i != CPUSET)
			return fail(i);
	}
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
		int rc;

		if (!confinement->created[i])
			continue;
		if (per_task)
			rc = cgroup_g_task_addto(type, step, pid, id);
		else
			rc = cgroup_g_step_addto(type, &pid, 1);
		if (rc != SLURM_SUCCESS)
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

	/*
	 * Slurm can remove a cgroup only once those below it have gone. On v1
	 * it removes each controller's cgroup in the loop below, so they are
	 * pruned here. On v2 all controllers share one cgroup, which stays
	 * until the proctrack plugin is done with it.
	 */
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
