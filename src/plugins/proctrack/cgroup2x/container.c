/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The work behind proctrack's entry points, for this slurmstepd's step. */
#include "plugins/proctrack/cgroup2x/container.h"

#include <inttypes.h>
#include <signal.h>

#include "common/cgroup/empty.h"
#include "common/cgroup/freezer.h"
#include "common/cgroup/hold.h"
#include "common/cgroup/job_lock.h"
#include "common/cgroup/kill.h"
#include "common/cgroup/notes.h"
#include "common/cgroup/remove.h"
#include "common/leftovers/pending.h"
#include "common/proc/blocked.h"
#include "common/proc/proc.h"
#include "common/report/outbox.h"
#include "common/report/thresholds.h"
#include "common/settings/memory_signal.h"
#include "common/slurm/compat.h"
#include "common/slurm/step_record.h"
#include "common/util/async_call.h"
#include "common/util/clock.h"
#include "plugins/proctrack/cgroup2x/wait.h"

/*
 * A requeued job can reuse the cgroups of its last run. Kill any processes that
 * are still in them, and leave a note from which the janitor can time those
 * that survive.
 */
static void clear_earlier_run(const struct stepcg *cg)
{
	if (stepcg_is_empty(cg, REACH_JOB))
		return;
	info("cgroup2x: clearing what an earlier run left in %s", cg->path);
	stepcg_kill(cg, REACH_JOB, KILL_SPARE_DUMPING | KILL_BY_THREAD);
	hold_end(cg);
	notes_inherit(cg);
}

/* Write the owner note, which tells the janitor whose step this is. */
static void claim(const struct stepcg *cg, const struct node_config *config,
		  stepd_step_rec_t *step, const struct event_source *source)
{
	struct step_owner owner = { .job_id = source->job_id,
				    .uid = source->uid,
				    .timeouts = config_timeouts(config,
								source->step) };

	step_record_find_run(step, &owner.run, &owner.sluid);
	if (notes_claim(cg, &owner, source) < 0)
		daemon_log_missing(config, FEATURE_NOTES);
}

/*
 * The job's CGROUP2X_MEMORY_SIGNAL, if another node of this step could have
 * Slurm send it to this one. Otherwise 0.
 */
static int find_memory_signal(const stepd_step_rec_t *step)
{
	struct text unused = { 0 };
	struct memory_signal wanted =
		memory_signal_read(step->env, sig_name2num, &unused);

	if (step->batch || step->nnodes <= 1 || wanted.batch_only)
		return 0;
	return wanted.number;
}

/*
 * The step's cgroup, or NULL if this slurmstepd must not act on it. That is so
 * before the container is created, and once a later run of the job has claimed
 * the cgroup. A later run can do that if this slurmstepd has been stuck, and
 * the drained node was put back in service.
 */
static const struct stepcg *own_cgroup(const struct container *container)
{
	const struct stepcg *cg = container->cg;
	struct step_owner owner;

	if (!cg)
		return NULL;
	if (notes_read_owner(cg, &owner) == 0 &&
	    owner.created_ms > container->claimed_ms)
		return NULL;
	return cg;
}

int container_create(struct container *container, stepd_step_rec_t *step)
{
	const struct node_config *config = &container->config;
	/* The lock keeps the janitor from clearing the cgroup meanwhile. */
	scoped_close int lock =
		job_lock_for_launch(config->spool_dir, step->step_id.job_id);
	struct event_source *source = &container->source;
	struct stepcg *cg = NULL;
	int rc;

	if (lock < 0)
		info("cgroup2x: launching without the job's lock in %s: %s",
		     config->spool_dir, error_word(lock).str);
	if (cgroup_g_step_create(CG_TRACK, step) != SLURM_SUCCESS)
		return last_error();
	container->created = true;
	step->cont_id = (uint64_t)step->jmgr_pid;
	if (cgroup_g_step_addto(CG_TRACK, &step->jmgr_pid, 1) != SLURM_SUCCESS)
		return last_error();

	step_record_describe(step, config->node, source);
	rc = stepcg_open_own(&cg, &config->layout, source->step);
	if (rc < 0) {
		error("cgroup2x: cannot find this step's cgroup under %s: %s",
		      config->layout.mount, error_word(rc).str);
		return rc;
	}
	clear_earlier_run(cg);
	notes_add_job_labels(cg, &source->labels);
	claim(cg, config, step, source);
	container->claimed_ms = clock_now_ms();
	container->memory_signal = find_memory_signal(step);
	container->reporter = daemon_outbox(config);
	container->notice = (struct stuck_notice){
		.cg = cg,
		.reporter = container->reporter,
		.node = config->node,
		.timeout_ms = config->timeouts.timeout_ms,
	};
	container->cg = cg;
	return 0;
}

/* Set ending_wall_ms, unless it is set already. */
static void remember_ending(struct container *container)
{
	int64_t unset = 0;

	atomic_compare_exchange_strong(&container->ending_wall_ms, &unset,
				       clock_wall_ms());
}

/*
 * Whether this signal shows that the monitor on another node has had the memory
 * signal sent, so that the monitor on this node need not.
 *
 * As a rule the memory signal itself shows that. But a signal for the batch
 * shell alone does not pass through proctrack. After such a signal, the sender
 * therefore sends signal 0 to the step: see relay_signal() in the task plugin.
 */
static bool is_memory_signal(const struct container *container, int signal)
{
	return !signal || signal == container->memory_signal;
}

int container_signal(struct container *container, int signal)
{
	const struct stepcg *cg = own_cgroup(container);
	pid_t parent;
	int rc;

	if (!cg)
		return 0;
	if (is_memory_signal(container, signal))
		notes_mark(cg, MARK_WARNED);
	if (signal == SIGSTOP)
		return stepcg_suspend(cg, true);
	if (signal == SIGKILL) {
		const int64_t killed_ms = clock_now_ms();

		/*
		 * Slurm holds SIGKILL back while a process dumps core, so this
		 * kill has no dump to spare.
		 */
		remember_ending(container);
		notes_mark_kill(cg);
		rc = stepcg_kill(cg, REACH_HELPERS_TOO, 0);
		container->killed = true;
		/*
		 * Slurm calls from another thread while the tasks still run. If
		 * one of them is stuck, the main thread never reaches the wait,
		 * which would otherwise plan the notice.
		 */
		if (!thread_is_main())
			stuck_notice_plan(&container->notice, killed_ms);
		return rc;
	}
	/* A parent of 0 has every process signalled, whatever its parent. */
	parent = compat_signals_children() ? 0 : cg->stepd;
	rc = stepcg_signal(cg, signal, parent);
	if (signal == SIGTERM && rc == 0)
		notes_add_sigterm(cg);
	/*
	 * A suspend sends SIGTSTP before it freezes the step. The thaw comes
	 * after SIGCONT, so that SIGCONT cancels a SIGTSTP that is still
	 * pending.
	 */
	if (signal == SIGCONT)
		return stepcg_suspend(cg, false);
	/*
	 * Any other signal but 0 and SIGTSTP ends all of a storm's holds, even
	 * those of processes that did not get it. A shell runs its trap only
	 * when the command that it waits for has ended, and that command may be
	 * held.
	 */
	if (signal && signal != SIGTSTP && notes_has_hold(cg)) {
		notes_add_signal(cg);
		hold_end(cg);
	}
	return rc;
}

int container_wait(struct container *container)
{
	const struct stepcg *cg = own_cgroup(container);

	if (!cg)
		return 0;
	remember_ending(container);
	notes_mark(cg, MARK_WAIT);
	if (wait_for_step(cg, container->config.timeouts.timeout_ms,
			  container->killed, container->reporter,
			  &container->notice)) {
		notes_mark(cg, MARK_EMPTY);
		report_log(container->reporter, REPORT_DEBUG,
			   "the step was empty %" PRId64 " ms after SIGKILL",
			   clock_wall_ms() - container->ending_wall_ms);
	}
	outbox_flush(container->reporter, clock_now_ms() + STEP_FLUSH_MS);
	return 0;
}

bool container_has(const struct container *container, pid_t pid)
{
	const struct stepcg *cg = own_cgroup(container);
	scoped_close int proc_fd = proc_open(pid);

	return cg && stepcg_holds(cg, proc_fd) > 0;
}

/*
 * slurmstepd must not be in the list. When Slurm has waited for a core dump, it
 * sends SIGKILL to every process that is listed.
 */
int container_list(const struct container *container, pid_t **pids, int *count)
{
	const struct stepcg *cg = own_cgroup(container);
	scoped_pidlist struct pidlist list = { 0 };
	int rc;

	*pids = NULL;
	*count = 0;
	if (!cg)
		return 0;
	rc = stepcg_processes(cg, REACH_HELPERS_TOO, &list);
	if (!list.count)
		return rc;
	*count = (int)list.count;
	*pids = xcalloc(list.count, sizeof(pid_t));
	memcpy(*pids, list.pids, list.count * sizeof(pid_t));
	return 0;
}

/*
 * Enter the job among those whose leftovers the janitor has to search for. A
 * job can start and end while no janitor runs, and the next janitor learns of
 * it from this entry.
 */
static void leave_for_search(const struct container *container)
{
	const char *spool_dir = container->config.spool_dir;
	struct pending_job job = { .source = container->source,
				   .end_wall_ms = clock_wall_ms() };
	struct step_owner owner;

	if (pending_exists(spool_dir, job.source.job_id) ||
	    notes_read_owner(container->cg, &owner) < 0)
		return;
	job.first_wall_ms =
		clock_wall_ms() - (clock_now_ms() - owner.created_ms);
	job.sluid = owner.sluid;
	pending_save(spool_dir, &job);
	pending_trim(spool_dir);
}

int container_destroy(struct container *container)
{
	const struct stepcg *cg = own_cgroup(container);
	const struct node_config *config = &container->config;

	if (!container->created)
		return SLURM_SUCCESS;
	/*
	 * A later run has claimed the cgroup. Slurm would remove whichever
	 * parts of it are empty just now. On v1 this saves only the freezer's
	 * directory, since other plugins remove those of the other controllers.
	 */
	if (container->cg && !cg)
		return SLURM_SUCCESS;
	/*
	 * Only Slurm's kill timer calls this on another thread. By then the
	 * timer has run any UnkillableStepProgram.
	 */
	if (cg && !thread_is_main())
		notes_mark(cg, MARK_PROGRAM);
	/*
	 * A slurmstepd with a stuck thread cannot exit, and the janitor can
	 * find it only through its cgroup. Leave the cgroup for the janitor to
	 * remove.
	 */
	if (cg && thread_is_main() && blocked_thread_in_self())
		return SLURM_SUCCESS;
	if (cg) {
		config_enter_shared_memory(config, cg, &container->source);
		leave_for_search(container);
		/*
		 * Newer kernels let Slurm remove a cgroup whose last process is
		 * stuck in its exit, which would hide that process. Leave a
		 * step that is not empty to the janitor.
		 */
		if (stepcg_prune(cg) == -ENOTEMPTY &&
		    cg->hierarchy == HIERARCHY_V2)
			return SLURM_SUCCESS;
	}
	return cgroup_g_step_destroy(CG_TRACK);
}

/*
 * The janitor runs UnkillableStepProgram if Slurm's kill timer does not. Up to
 * Slurm 26.05 at least, nothing tells a plugin that the timer has fired. But
 * the timer's first act is to fork the program. Half of the timeout after the
 * step began to end, only the timer and the main thread still fork. A fork that
 * late, on any thread but the main one, is therefore the program.
 */
void container_notice_fork(const struct container *container)
{
	const struct stepcg *cg = container->cg;
	int64_t ending_ms = container->ending_wall_ms;

	if (cg && ending_ms && !thread_is_main() &&
	    clock_wall_ms() - ending_ms >=
		    container->config.timeouts.timeout_ms / 2)
		notes_mark(cg, MARK_PROGRAM);
}
