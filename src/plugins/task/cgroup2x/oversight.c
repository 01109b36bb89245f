/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that the task plugin adds to confinement. */
#include "plugins/task/cgroup2x/oversight.h"

#include <sys/wait.h>

#include "common/cgroup/memory.h"
#include "common/cgroup/pids.h"
#include "common/slurm/compat.h"
#include "common/util/clock.h"

#define FLUSH_MS 500
/* KillWait may be 0, but not every signal is a cancel. */
#define GRACE_MIN_MS 5000

static void terminate_everywhere(void *data)
{
	struct oversight *oversight = data;

	if (compat_terminate_step(&oversight->step_id) != SLURM_SUCCESS)
		report_log(oversight->watch.reporter, REPORT_INFO,
			   "could not reach every node to end the step: %s",
			   slurm_strerror(errno));
}

/* The call comes back to this slurmstepd, and can take long. */
static void start_termination(void *data)
{
	struct oversight *oversight = data;
	struct errand *errand = NULL;

	if (errand_start(&errand, terminate_everywhere, NULL, oversight) == 0)
		oversight->termination = errand;
}

/* In a list like "0-3,8". */
static uint64_t count_cpus(const char *list)
{
	uint64_t count = 0;

	while (list) {
		uint64_t first = 0;
		uint64_t last = 0;
		const char *end = text_number(list, 10, &first);

		if (!end)
			break;
		list = text_number(text_after(end, "-"), 10, &last);
		count += growth(first, last) + 1;
		list = text_after(list ? list : end, ",");
	}
	return count;
}

/* The extern step claims one CPU, yet its logins may use all of the job's. */
static uint64_t step_cpus(const stepd_step_rec_t *step, bool is_extern)
{
	uint64_t count = step->cpus;
	char *cpus = NULL;

	if (is_extern && step->step_alloc_cores &&
	    xcpuinfo_abs_to_mac(step->step_alloc_cores, &cpus) == SLURM_SUCCESS)
		count = MAX(count, count_cpus(cpus));
	xfree(cpus);
	return count;
}

static void cap_processes(struct oversight *oversight,
			  const stepd_step_rec_t *step)
{
	struct watch *watch = &oversight->watch;
	uint64_t per_cpu = watch->settings.value[SETTING_PIDS_PER_CPU];
	uint64_t cap;
	int rc;

	if (!per_cpu || oversight->cg->hierarchy != HIERARCHY_V2)
		return;
	cap = limit_for_pids(per_cpu, step_cpus(step, watch->is_extern),
			     pids_node_capacity());
	rc = watch_enforces(watch) ? pids_set_cap(oversight->cg, cap) :
				     pids_enable(oversight->cg);
	if (rc == 0)
		watch->pids_cap = cap;
	else
		info("cgroup2x: PidsPerCpu has no effect on this step: %s",
		     error_word(rc).str);
}

static void start(struct oversight *oversight)
{
	int rc;

	oversight->started = true;
	if (oversight->warning.length)
		report_user(oversight->watch.reporter, oversight->warning.str);
	rc = oversight->monitor ? monitor_start(oversight->monitor) : 0;
	if (rc < 0)
		info("cgroup2x: OOM kills are counted only when tasks exit: no "
		     "thread for the monitor: %s",
		     error_word(rc).str);
}

void oversight_prepare(struct oversight *oversight, stepd_step_rec_t *step)
{
	struct watch *watch = &oversight->watch;
	bool accounted;
	int rc;

	oversight->step_id = step->step_id;
	stepd_describe(step, &oversight->site, &watch->source);
	/* With no Constrain setting, and another proctrack, there is none. */
	rc = stepcg_open_own(&oversight->cg, oversight->site.mount,
			     watch->source.step);
	if (rc < 0) {
		debug("cgroup2x: no cgroup to watch: %s", error_word(rc).str);
		return;
	}
	accounted = memory_probe(oversight->cg);
	watch->cg = oversight->cg;
	watch->reporter = site_reporter(&oversight->site);
	watch->settings = oversight->site.settings;
	watch->is_extern = step->step_id.step_id == SLURM_EXTERN_CONT;
	watch->has_oom_kill_step = compat_has_oom_kill_step(step);
	watch->grace_ms = MAX(oversight->site.kill_wait_ms, GRACE_MIN_MS);
	if (step->nnodes > 1 && !step->batch &&
	    step->step_id.step_id != SLURM_INTERACTIVE_STEP) {
		watch->end_elsewhere = start_termination;
		watch->data = oversight;
	}
	settings_override(&watch->settings, step->env, &oversight->warning);
	if (step->nodeid && !step->batch)
		oversight->warning = (struct text){ 0 };
	cap_processes(oversight, step);
	rc = accounted ? monitor_create(&oversight->monitor, watch) : 0;
	if (rc < 0)
		info("cgroup2x: cannot watch this step for OOM kills: %s",
		     error_word(rc).str);
	coroner_init(&oversight->coroner);
	/* It has no tasks to admit. */
	if (watch->is_extern)
		start(oversight);
}

/* While tasks were forked, slurmstepd and every thread of it was the user. */
void oversight_admit_task(struct oversight *oversight, stepd_step_rec_t *step,
			  uint32_t node_tid)
{
	if (oversight->started || !oversight->cg)
		return;
	coroner_note_limits(&oversight->coroner, step->task[node_tid]->pid);
	start(oversight);
}

/* Task exits are the last moment at which the user's stderr is still open. */
static bool conclude(struct oversight *oversight, stepd_step_rec_t *step)
{
	struct watch *watch = &oversight->watch;
	struct errand *termination;
	uint64_t kills;

	monitor_stop(oversight->monitor);
	termination = oversight->termination;
	if (termination)
		errand_wait(termination,
			    clock_now_ms() +
				    2 * SECOND_MS * slurm_conf.msg_timeout);
	reporter_flush(watch->reporter, clock_now_ms() + FLUSH_MS);
	kills = monitor_kills(oversight->monitor);
	if (kills && !oversight->printed)
		compat_print_oom_line(step, kills);
	oversight->printed = oversight->printed || kills;
	return kills || watch->ended;
}

bool oversight_task_ended(struct oversight *oversight, stepd_step_rec_t *step,
			  const stepd_step_task_info_t *task)
{
	struct watch *watch = &oversight->watch;

	if (!oversight->monitor)
		return false;
	monitor_catch_up(oversight->monitor);
	if (!watch->is_extern)
		coroner_examine(
			&oversight->coroner, watch, oversight->monitor,
			&(struct death){
				.pid = task->pid,
				.rank = task->gtid,
				.cgroup_id = compat_task_cgroup_id(
					step, (uint32_t)task->id),
				.by_sigkill =
					WIFSIGNALED(task->estatus) &&
					WTERMSIG(task->estatus) == SIGKILL,
				.by_slurm = task->killed_by_cmd ||
					    task->aborted || step->aborted,
			});
	if (++oversight->tasks_ended >= step->node_tasks)
		return conclude(oversight, step);
	return monitor_kills(oversight->monitor) || watch->ended;
}

/* What the tasks left behind could be killed until just now. */
void oversight_step_ended(struct oversight *oversight, stepd_step_rec_t *step)
{
	if (!oversight->monitor)
		return;
	if (conclude(oversight, step))
		step->oom_error = true;
	monitor_record_rest(oversight->monitor);
	reporter_flush(oversight->watch.reporter, clock_now_ms() + FLUSH_MS);
}
