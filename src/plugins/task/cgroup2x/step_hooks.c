/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of all that the task plugin adds to confinement. */
#include "plugins/task/cgroup2x/step_hooks.h"

#include <sys/wait.h>

#include "common/cgroup/memory.h"
#include "common/cgroup/notes.h"
#include "common/cgroup/thresholds.h"
#include "common/report/outbox.h"
#include "common/report/thresholds.h"
#include "common/slurm/daemon.h"
#include "common/slurm/step_record.h"
#include "common/util/async_call.h"
#include "common/util/clock.h"
#include "common/util/environment.h"
#include "plugins/task/cgroup2x/monitor/monitor.h"
#include "plugins/task/cgroup2x/oom/kmsg.h"
#include "plugins/task/cgroup2x/pids_limit/cap.h"
#include "plugins/task/cgroup2x/pids_limit/task_epilog.h"
#include "plugins/task/cgroup2x/sigkill/report.h"
#include "plugins/task/cgroup2x/slurm/calls.h"
#include "plugins/task/cgroup2x/slurm/compat.h"

static const char *launcher_of(const stepd_step_rec_t *record)
{
	if (record->step_id.step_id == SLURM_INTERACTIVE_STEP)
		return "salloc";
	return record->batch ? "sbatch" : "srun";
}

/*
 * The number of CPUs that PidsPerCpu is multiplied by. The record of an extern
 * step claims one CPU, but its logins may use all of the job's.
 */
static uint64_t step_cpus(const stepd_step_rec_t *record, bool is_extern)
{
	bitstr_t *cpus = bit_alloc(UINT16_MAX);
	char *list = NULL;
	uint64_t count;

	if (is_extern && record->step_alloc_cores &&
	    xcpuinfo_abs_to_mac(record->step_alloc_cores, &list) ==
		    SLURM_SUCCESS)
		bit_unfmt(cpus, list);
	count = MAX(record->cpus, (uint64_t)bit_set_count(cpus));
	FREE_NULL_BITMAP(cpus);
	xfree(list);
	return count;
}

/* Apply PidsPerCpu. Under Enforce=no the processes are only counted. */
static void cap_processes(struct step *step, const struct node_config *config,
			  const stepd_step_rec_t *record)
{
	uint64_t per_cpu = step->settings.value[SETTING_PIDS_PER_CPU];
	uint64_t cap;
	int rc;

	if (!per_cpu || step->cg->hierarchy != HIERARCHY_V2)
		return;
	cap = limit_for_pids(per_cpu, step_cpus(record, step->is_extern),
			     pids_node_capacity());
	rc = step_enforces(step) ? pids_set_cap(step->cg, cap) :
				   pids_enable(step->cg);
	if (rc < 0) {
		info("cgroup2x: PidsPerCpu has no effect on this step: %s",
		     error_word(rc).str);
		return;
	}
	step->pids_cap = cap;
	/*
	 * The task epilog is capped in a cgroup of its own, whose processes the
	 * stock proctrack plugin would not kill.
	 */
	if (step_enforces(step) && record->task_epilog &&
	    config->has_our_proctrack)
		rc = task_epilog_cap(record, step->cg, cap);
	if (rc < 0)
		info("cgroup2x: PidsPerCpu has no effect on this step's task "
		     "epilog: %s",
		     error_word(rc).str);
}

/*
 * In a heterogeneous job, the variables of each component have a suffix such as
 * "_HET_GROUP_1". Find this component's suffix. The user can forge the
 * variables that are read here, but would only choose among the user's own.
 */
static void find_suffix(const stepd_step_rec_t *record, char *suffix,
			size_t size)
{
	uint64_t leader =
		environment_number(record->env, "SLURM_JOB_ID_HET_GROUP_0");
	uint32_t job_id = record->step_id.job_id;
	uint32_t offset = job_id - (uint32_t)leader;
	struct text name = { 0 };

	text_add(&name, "SLURM_JOB_ID_HET_GROUP_%u", offset);
	if (leader && environment_number(record->env, name.str) == job_id)
		snprintf(suffix, size, "_HET_GROUP_%u", offset);
}

/*
 * Work out the limits that cgroup.conf gives the job, the step, and a job that
 * asks for the whole node.
 */
static void find_limits(struct allocation *allocation)
{
	const struct memory_rule rule = compat_memory_rule();

	allocation->node_mb = growth(conf->mem_spec_limit, rule.node_mb);
	if (!rule.constrain_ram && !slurm_cgroup_conf.constrain_swap_space)
		return;
	allocation->job_limit_bytes =
		limits_for_memory(&rule, allocation->job_mb).hard_bytes;
	allocation->step_limit_bytes =
		limits_for_memory(&rule, allocation->step_mb).hard_bytes;
	allocation->node_limit_bytes =
		limits_for_memory(&rule, allocation->node_mb).hard_bytes;
}

/* How the job asked for its memory, for the advice in messages. */
static struct request read_request(const stepd_step_rec_t *record)
{
	struct allocation allocation = {
		.job_mb = record->job_mem,
		.step_mb = record->step_mem,
	};

	find_limits(&allocation);
	find_suffix(record, allocation.suffix, sizeof(allocation.suffix));
	return request_find(record->env, &allocation);
}

/* Read CGROUP2X_MEMORY_SIGNAL, which is of no use without a memory limit. */
static void read_memory_signal(struct step *step,
			       const stepd_step_rec_t *record)
{
	struct memory_usage sizes;

	step->memory_signal =
		memory_signal_read(record->env, sig_name2num, &step->warning);
	if (!step->memory_signal.number)
		return;
	memory_read_sizes(step->cg, &sizes);
	if (sizes.step_limit_bytes != NO_LIMIT ||
	    sizes.job_limit_bytes != NO_LIMIT)
		return;
	step->memory_signal.number = 0;
	text_add(&step->warning,
		 "%s" MEMORY_SIGNAL_VARIABLE
		 " has no effect: the job has no memory limit on %s.",
		 step->warning.length ? " " : "", step->source.node);
}

/* Every task has its pid by the time that the first one is admitted. */
static void list_tasks(struct step *step, const stepd_step_rec_t *record)
{
	if (step->is_shell)
		return;
	step->task_count = record->node_tasks;
	step->tasks = xcalloc(step->task_count, sizeof(*step->tasks));
	for (uint32_t i = 0; i < record->node_tasks; i++)
		step->tasks[i] = (struct step_task){
			.pid = record->task[i]->pid,
			.cgroup_id = compat_task_cgroup_id(record, i),
			.rank = record->task[i]->gtid,
		};
}

/* slurmstepd sets killed_by_cmd when it is asked for SIGTERM or SIGKILL. */
static bool has_had_sigterm(const struct step *step)
{
	const stepd_step_rec_t *record = step->record;

	for (uint32_t i = 0; i < record->node_tasks; i++)
		if (record->task[i]->killed_by_cmd)
			return true;
	return false;
}

/* Whether task/cgroup would look for OOM kills under this cgroup.conf. */
static bool stock_counts_kills(void)
{
	return slurm_cgroup_conf.constrain_ram_space ||
	       slurm_cgroup_conf.constrain_swap_space;
}

/* Print any warning about the job's variables, and start the monitor. */
static void start_monitor(struct step *step)
{
	int rc;

	step->started = true;
	if (step->warning.length)
		report_user(step->reporter, step->warning.str);
	rc = step->monitor ? monitor_start(step->monitor) : 0;
	if (rc < 0)
		info("cgroup2x: kills for lack of memory are counted only when "
		     "tasks exit: no "
		     "thread for the monitor: %s",
		     error_word(rc).str);
}

void step_hook_prepare(struct step *step, const struct node_config *config,
		       stepd_step_rec_t *record)
{
	struct stepcg *cg = NULL;
	int rc;

	step_record_describe(record, config->node, &step->source);
	/*
	 * The step has no cgroup if cgroup.conf constrains nothing and the
	 * proctrack plugin uses no cgroups.
	 */
	rc = stepcg_open_own(&cg, &config->layout, step->source.step);
	if (rc < 0) {
		debug("cgroup2x: no cgroup to watch: %s", error_word(rc).str);
		return;
	}
	memory_choose_counters(cg);
	notes_add_job_labels(cg, &step->source.labels);
	step->cg = cg;
	step->config = config;
	step->record = record;
	step->has_had_sigterm =
		config->has_our_proctrack ? NULL : has_had_sigterm;
	step->reporter = daemon_outbox(config);
	step->settings = config->settings;
	step->is_extern = record->step_id.step_id == SLURM_EXTERN_CONT;
	step->is_shell = record->batch ||
			 record->step_id.step_id == SLURM_INTERACTIVE_STEP;
	step->launcher = launcher_of(record);
	step->has_terminal = record->flags & LAUNCH_PTY;
	step->has_oom_kill_step = compat_has_oom_kill_step(record);
	step->grace_ms = MAX(config->timeouts.kill_wait_ms, KILL_WAIT_MIN_MS);
	step->request = read_request(record);
	settings_override(&step->settings, record->env, &step->warning);
	step->ignores_all_kills = !step_enforces(step) && !stock_counts_kills();
	step->ignores_kills = step->ignores_all_kills;
	step_calls_prepare(step, record);
	read_memory_signal(step, record);
	/* Of a step's nodes, only the first prints the warning. */
	if (record->nodeid && !record->batch)
		step->warning = (struct text){ 0 };
	cap_processes(step, config, record);
	rc = memory_is_accounted(cg) ? monitor_create(&step->monitor, step) : 0;
	if (rc < 0)
		info("cgroup2x: cannot watch the memory of this step: %s",
		     error_word(rc).str);
	if (step->monitor && !monitor_reads_kernel_log(step->monitor))
		daemon_log_missing(config, FEATURE_KMSG);
	sigkill_report_init(step);
	/* The extern step admits no task, so its monitor starts here. */
	if (step->is_extern)
		start_monitor(step);
}

/*
 * The monitor cannot start any sooner. While slurmstepd forks the tasks, all of
 * its threads have the user's effective uid.
 */
void step_hook_admit_task(struct step *step, stepd_step_rec_t *record,
			  uint32_t node_tid)
{
	if (step->started || !step->cg)
		return;
	sigkill_report_note_limits(step, record->task[node_tid]->pid);
	list_tasks(step, record);
	start_monitor(step);
}

/*
 * Decide whether Slurm is told that the step is out of memory, and set
 * step->is_oom accordingly. As a rule Slurm is told after any OOM kill, and
 * after a policy has ended the step.
 *
 * Under Enforce=no, Slurm is told only what task/cgroup would tell it. That
 * plugin looks for kills once, at the first task's exit, and only if memory is
 * constrained. It applies OOMKillStep at that same moment, so this function can
 * kill the step.
 */
static void update_is_oom(struct step *step)
{
	if (step->is_oom || step->ignores_kills)
		return;
	step->is_oom = monitor_kills(step->monitor) || step->ended;
	step->ignores_kills = !step->is_oom && !step_enforces(step);
	if (step->is_oom && !step_enforces(step) &&
	    step_ends_at_first_kill(step))
		step_kill(step);
}

/*
 * Stop the monitor, wait for its calls and messages, and print Slurm's own line
 * about OOM kills. Returns whether the step is out of memory.
 *
 * This runs at the last task's exit, which is the last moment at which the
 * user's stderr is open. It runs again at the end of the step.
 */
static bool conclude(struct step *step, stepd_step_rec_t *record)
{
	struct async_call *termination;
	uint64_t kills;

	monitor_stop(step->monitor);
	termination = step->termination;
	if (termination)
		async_call_wait(termination,
				clock_now_ms() +
					2 * SECOND_MS * slurm_conf.msg_timeout);
	/*
	 * An extern step ends after its job, when a comment would be refused.
	 * Slurm may also be holding a lock that the call needs.
	 */
	if (!step->is_extern)
		job_comment_await(step->comment);
	outbox_flush(step->reporter, clock_now_ms() + STEP_FLUSH_MS);
	kills = monitor_kills(step->monitor);
	update_is_oom(step);
	if (step->is_oom && kills && !step->printed_oom_line) {
		compat_print_oom_line(record, kills);
		step->printed_oom_line = true;
	}
	return step->is_oom;
}

bool step_hook_task_ended(struct step *step, stepd_step_rec_t *record,
			  const stepd_step_task_info_t *task)
{
	const uint32_t cgroup_id =
		compat_task_cgroup_id(record, (uint32_t)task->id);
	bool counts_kills;

	if (!step->monitor)
		return false;
	/*
	 * With local_events, a count of the step's kills has to visit the
	 * cgroup of every task, which is too slow to do at each exit. The kills
	 * are then counted only for the first task, for a task that has had a
	 * kill, in the extern step, and to tell Slurm of a step that we have
	 * ended. conclude() counts them once more.
	 */
	counts_kills = !step->cg->local_events || !step->tasks_ended ||
		       step->is_extern || (step->ended && !step->is_oom) ||
		       memory_task_had_kill(step->cg, cgroup_id);
	if (counts_kills)
		monitor_catch_up(step->monitor);
	if (!step->is_extern)
		sigkill_report_task(
			step,
			&(struct task_exit){
				.pid = task->pid,
				.rank = task->gtid,
				.cgroup_id = cgroup_id,
				.by_sigkill =
					WIFSIGNALED(task->estatus) &&
					WTERMSIG(task->estatus) == SIGKILL,
				.by_slurm = task->killed_by_cmd ||
					    task->aborted || record->aborted,
			});
	if (counts_kills)
		update_is_oom(step);
	step->tasks_ended++;
	if (step->tasks_ended >= record->node_tasks)
		return conclude(step, record);
	return step->is_oom;
}

/*
 * The processes that the tasks left behind have lived until proctrack's wait,
 * so there may have been more OOM kills since the last task's exit.
 */
void step_hook_step_ended(struct step *step, stepd_step_rec_t *record)
{
	const struct node_config *config = step->config;

	if (!step->monitor)
		return;
	/*
	 * Enter the job's shared memory in the ledger of leftovers. Our
	 * proctrack plugin does that too, but on v1 the memory cgroup has been
	 * removed by then.
	 */
	if (step->cg->hierarchy == HIERARCHY_V1 && config->has_our_proctrack)
		config_enter_shared_memory(config, step->cg, &step->source);
	if (conclude(step, record))
		record->oom_error = true;
	monitor_report_late_kills(step->monitor);
	outbox_flush(step->reporter, clock_now_ms() + STEP_FLUSH_MS);
}
