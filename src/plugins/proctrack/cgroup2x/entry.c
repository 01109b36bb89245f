/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * proctrack/cgroup2x: the entry points. In slurmd the plugin only checks the
 * node and starts the janitor. In slurmstepd it tracks, signals and removes the
 * step.
 */
#include "plugins/proctrack/cgroup2x/entry.h"

#include "common/slurm/compat.h"
#include "common/slurm/janitor_start.h"
#include "plugins/proctrack/cgroup2x/children.h"
#include "plugins/proctrack/cgroup2x/container.h"

const char plugin_name[] = "Process tracking by cgroup, with a janitor";
const char plugin_type[] = "proctrack/cgroup2x";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

/* A slurmstepd has only one step, so the entry points need no container id. */
static struct container container;

/* Turn a negative errno into Slurm's convention. */
static int to_slurm(int rc)
{
	if (rc >= 0)
		return SLURM_SUCCESS;
	errno = -rc;
	return SLURM_ERROR;
}

static void before_fork(void)
{
	container_notice_fork(&container);
}

int init(void)
{
	if (compat_init_cpuinfo() != SLURM_SUCCESS ||
	    cgroup_g_initialize(CG_TRACK) != SLURM_SUCCESS)
		return SLURM_ERROR;
	if (running_in_slurmd()) {
		/* Check the features that come before the task plugin's. */
		if (!janitor_prepare(0, FEATURE_FIRST_OF_TASK))
			return SLURM_ERROR;
		janitor_start();
	}
	if (running_in_slurmstepd()) {
		pthread_atfork(before_fork, NULL, NULL);
		daemon_load_config(&container.config);
	}
	return SLURM_SUCCESS;
}

int fini(void)
{
	janitor_stop();
	return SLURM_SUCCESS;
}

int proctrack_p_create(stepd_step_rec_t *step)
{
	return to_slurm(container_create(&container, step));
}

int proctrack_p_add(stepd_step_rec_t *step, pid_t pid)
{
	(void)step;
	return cgroup_g_step_addto(CG_TRACK, &pid, 1);
}

int proctrack_p_signal(uint64_t id, int signal)
{
	(void)id;
	return to_slurm(container_signal(&container, signal));
}

/* Like proctrack/cgroup, this refuses the ids 0 and 1, which no step has. */
int proctrack_p_wait(uint64_t id)
{
	return to_slurm(id > 1 ? container_wait(&container) : -EINVAL);
}

int proctrack_p_destroy(uint64_t id)
{
	(void)id;
	return container_destroy(&container);
}

/* Like proctrack/cgroup, this never finds a container for a pid. */
uint64_t proctrack_p_find(pid_t pid)
{
	(void)pid;
	return 0;
}

bool proctrack_p_has_pid(uint64_t id, pid_t pid)
{
	(void)id;
	return container_has(&container, pid);
}

int proctrack_p_get_pids(uint64_t id, pid_t **pids, int *count)
{
	(void)id;
	return to_slurm(container_list(&container, pids, count));
}

#if SLURM_HAS_WAIT_FOR_CHILDREN
int proctrack_p_wait_for_any_task(stepd_step_rec_t *step,
				  stepd_step_task_info_t **ended, bool block)
{
	int pid = children_wait(container.cg, step, ended, block);

	return pid < 0 ? to_slurm(pid) : pid;
}
#endif
