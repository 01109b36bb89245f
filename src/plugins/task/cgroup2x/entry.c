/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * task/cgroup2x: the entry points. In slurmstepd the work has two parts.
 * confine/ sets the limits of cgroup.conf, as task/cgroup does, and
 * step_hooks.c starts and stops all that this plugin adds.
 */
#include "plugins/task/cgroup2x/entry.h"

#include "common/slurm/daemon.h"
#include "common/slurm/janitor_start.h"
#include "common/slurm/step_record.h"
#include "plugins/task/cgroup2x/confine/confine.h"
#include "plugins/task/cgroup2x/sigkill/trace.h"
#include "plugins/task/cgroup2x/step_hooks.h"

const char plugin_name[] = "Task confinement by cgroup, with an OOM monitor";
const char plugin_type[] = "task/cgroup2x";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

/*
 * Slurm calls a task plugin under a lock, so only one thread at a time is in
 * the entry points. The monitor's thread shares the step: see step.h.
 */
static struct {
	struct node_config config;
	struct confinement confinement;
	struct step step;
} state;

/*
 * Set up or remove the tracing instance, as TraceKills asks. The instance is
 * not removed when slurmd exits, because steps that outlive slurmd read it.
 */
static void set_up_tracing(bool is_wanted)
{
	int rc;

	if (!is_wanted) {
		trace_stop();
		return;
	}
	if (proc_has_own_pids()) {
		error("cgroup2x: TraceKills=yes has no effect in a pid "
		      "namespace");
		return;
	}
	rc = trace_start();
	if (rc < 0)
		error("cgroup2x: TraceKills=yes has no effect: cannot set up "
		      "tracing in /sys/kernel/tracing: %s",
		      error_word(rc).str);
}

static int init_in_slurmd(void)
{
	const struct node_config *config =
		janitor_prepare(FEATURE_FIRST_OF_TASK, FEATURE_COUNT);

	if (!config)
		return SLURM_ERROR;
	set_up_tracing(config->settings.value[SETTING_TRACE_KILLS]);
	if (config->has_our_proctrack)
		return SLURM_SUCCESS;
	if (config->layout.hierarchy == HIERARCHY_V1)
		info("cgroup2x: on cgroup v1 a storm is slowed only beside "
		     "proctrack/cgroup2x");
	/*
	 * Our proctrack plugin is not there to start the janitor. The janitor
	 * is still needed, to run EventProgram and to end the holds of a
	 * slurmstepd that has died.
	 */
	janitor_start();
	return SLURM_SUCCESS;
}

int init(void)
{
	if (confine_check() != SLURM_SUCCESS)
		return SLURM_ERROR;
	if (running_in_slurmd())
		return init_in_slurmd();
	if (!running_in_slurmstepd())
		return SLURM_SUCCESS;
	daemon_load_config(&state.config);
	daemon_load_settings(&state.config);
	return confine_init(&state.confinement);
}

int fini(void)
{
	janitor_stop();
	return SLURM_SUCCESS;
}

int task_p_slurmd_batch_request(batch_job_launch_msg_t *request)
{
	(void)request;
	return SLURM_SUCCESS;
}

int task_p_slurmd_launch_request(launch_tasks_request_msg_t *request,
				 uint32_t node_id, char **error_text)
{
	(void)request;
	(void)node_id;
	(void)error_text;
	return SLURM_SUCCESS;
}

int task_p_pre_setuid(stepd_step_rec_t *step)
{
	if (confine_step(&state.confinement, step) != SLURM_SUCCESS)
		return SLURM_ERROR;
	step_hook_prepare(&state.step, &state.config, step);
	return SLURM_SUCCESS;
}

static int admit_task(stepd_step_rec_t *step, uint32_t node_tid)
{
	step_hook_admit_task(&state.step, step, node_tid);
	return confine_task(&state.confinement, step, node_tid);
}

#if SLURM_HAS_AFFINITY_HOOKS
int task_p_pre_set_affinity(stepd_step_rec_t *step, uint32_t node_tid)
{
	return admit_task(step, node_tid);
}

int task_p_set_affinity(stepd_step_rec_t *step, uint32_t node_tid)
{
	(void)step;
	(void)node_tid;
	return SLURM_SUCCESS;
}

int task_p_post_set_affinity(stepd_step_rec_t *step, uint32_t node_tid)
{
	return confine_task_devices(&state.confinement, step, node_tid);
}
#else
#if SLURM_HAS_GLOBAL_TASK_IDS
int task_p_pre_launch_priv(stepd_step_rec_t *step, uint32_t node_tid,
			   uint32_t global_tid __attribute__((unused)))
#else
int task_p_pre_launch_priv(stepd_step_rec_t *step, uint32_t node_tid)
#endif
{
	if (admit_task(step, node_tid) != SLURM_SUCCESS)
		return SLURM_ERROR;
	return confine_task_devices(&state.confinement, step, node_tid);
}
#endif

/*
 * This runs in the forked task, where any of our locks may have been copied
 * while another thread held it. It must stay empty.
 */
int task_p_pre_launch(stepd_step_rec_t *step)
{
	(void)step;
	return SLURM_SUCCESS;
}

/* ENOMEM is how a task plugin tells Slurm that the step is OUT_OF_MEMORY. */
int task_p_post_term(stepd_step_rec_t *step, stepd_step_task_info_t *task)
{
	return step_hook_task_ended(&state.step, step, task) ? ENOMEM :
							       SLURM_SUCCESS;
}

int task_p_post_step(stepd_step_rec_t *step)
{
	step_hook_step_ended(&state.step, step);
	return confine_release(&state.confinement, state.step.cg);
}

int task_p_add_pid(pid_t pid)
{
	return confine_process(&state.confinement, pid);
}

#if SLURM_HAS_SUSPEND_HOOKS
int task_p_slurmd_suspend_job(uint32_t job_id)
{
	(void)job_id;
	return SLURM_SUCCESS;
}

int task_p_slurmd_resume_job(uint32_t job_id)
{
	(void)job_id;
	return SLURM_SUCCESS;
}
#endif

#if SLURM_HAS_MEMORY_UPDATES
int task_p_update_mem_limit(stepd_step_rec_t *step, uint64_t job_mb,
			    uint64_t step_mb)
{
	return confine_lower_memory(&state.confinement, step, job_mb, step_mb);
}
#endif
