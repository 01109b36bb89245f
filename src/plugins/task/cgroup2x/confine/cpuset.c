/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ConstrainCores. */
#include "plugins/task/cgroup2x/confine/limits.h"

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

/* On v1 a cpuset must lie within its parent's, so they go from the top down. */
static int set_levels(stepd_step_rec_t *step, char *job_cpus, char *step_cpus)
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

int limit_step_cores(stepd_step_rec_t *step)
{
	char *job_cpus = NULL;
	char *step_cpus = NULL;
	int rc = xcpuinfo_abs_to_mac(step->job_alloc_cores, &job_cpus);

	if (rc == SLURM_SUCCESS)
		rc = xcpuinfo_abs_to_mac(step->step_alloc_cores, &step_cpus);
	if (rc == SLURM_SUCCESS) {
		rc = set_levels(step, job_cpus, step_cpus);
		cpu_freq_cgroup_validate(step, step_cpus);
	} else {
		/* Stock goes on, too. */
		error("cgroup2x: ConstrainCores has no effect on this step: "
		      "this node has no CPUs for the cores %s",
		      step->job_alloc_cores);
		rc = SLURM_SUCCESS;
	}
	xfree(job_cpus);
	xfree(step_cpus);
	return rc;
}
