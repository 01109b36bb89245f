/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The step of this slurmstepd. */
#include "plugins/proctrack/cgroup2x/container.h"

#include <inttypes.h>
#include <signal.h>

#include "common/cgroup/kill.h"
#include "common/cgroup/notes.h"
#include "common/cgroup/remove.h"
#include "common/proc/proc.h"
#include "common/slurm/compat.h"
#include "common/util/clock.h"
#include "common/util/errand.h"
#include "plugins/proctrack/cgroup2x/janitor/pulse.h"
#include "plugins/proctrack/cgroup2x/joblock.h"
#include "plugins/proctrack/cgroup2x/wait.h"

#define FLUSH_MS 500

/* A requeued job gets the cgroups of its last run, with whatever is in them. */
static void clear_earlier_run(const struct stepcg *cg)
{
	struct step_owner earlier;

	if (notes_read_owner(cg, &earlier) == 0) {
		if (notes_owner_lives(&earlier))
			return;
	} else if (stepcg_await_empty(cg, REACH_JOB, 0)) {
		return;
	}
	info("cgroup2x: clearing what an earlier run left in %s", cg->path);
	stepcg_kill(cg, KILL_SPARE_DUMPING | KILL_BY_THREAD);
	stepcg_pause(cg, false);
}

int container_create(struct container *container, stepd_step_rec_t *step)
{
	const struct site *site = &container->site;
	scoped_close int lock =
		joblock_for_launch(site->spool_dir, step->step_id.job_id);
	struct event_source source;
	struct stepcg *cg = NULL;
	int rc;

	if (cgroup_g_step_create(CG_TRACK, step) != SLURM_SUCCESS)
		return last_error();
	container->created = true;
	step->cont_id = (uint64_t)step->jmgr_pid;
	if (cgroup_g_step_addto(CG_TRACK, &step->jmgr_pid, 1) != SLURM_SUCCESS)
		return last_error();

	stepd_describe(step, site, &source);
	rc = stepcg_open_own(&cg, site->mount, source.step);
	if (rc < 0) {
		error("cgroup2x: cannot find this step's cgroup under %s: %s",
		      site->mount, error_word(rc).str);
		return rc;
	}
	clear_earlier_run(cg);
	notes_claim(cg, source.job_id, source.uid, source.user);
	container->reporter = site_reporter(site);
	container->cg = cg;
	return 0;
}

static void note_ending(struct container *container, enum note note)
{
	int64_t unset = 0;

	atomic_compare_exchange_strong(&container->ending_wall_ms, &unset,
				       clock_wall_ms());
	notes_mark(container->cg, note);
}

int container_signal(struct container *container, int signal)
{
	const struct stepcg *cg = container->cg;
	int rc;

	if (!cg)
		return 0;
	if (signal == SIGSTOP)
		return stepcg_suspend(cg, true);
	if (signal == SIGKILL) {
		/* Slurm has made sure that nothing is dumping core. */
		note_ending(container, NOTE_KILL);
		rc = stepcg_kill(cg, KILL_HELPERS);
		container->killed = true;
		return rc;
	}
	if (signal == SIGTERM)
		notes_mark(cg, NOTE_TERM);
	rc = stepcg_signal(cg, signal,
			   compat_signals_children() ? 0 : cg->stepd);
	/* Thawing only now lets SIGCONT cancel the SIGTSTP of the suspend. */
	if (signal == SIGCONT)
		return stepcg_suspend(cg, false);
	if (signal && signal != SIGTSTP)
		stepcg_pause(cg, false);
	return rc;
}

int container_wait(struct container *container)
{
	const struct stepcg *cg = container->cg;

	if (!cg)
		return 0;
	note_ending(container, NOTE_WAIT);
	if (wait_for_step(cg, container->site.unkillable_ms, container->killed,
			  container->reporter)) {
		notes_mark(cg, NOTE_EMPTY);
		report_log(container->reporter, REPORT_DEBUG,
			   "the step was empty %" PRId64 " ms after SIGKILL",
			   clock_wall_ms() - container->ending_wall_ms);
	}
	reporter_flush(container->reporter, clock_now_ms() + FLUSH_MS);
	return 0;
}

bool container_has(const struct container *container, pid_t pid)
{
	const struct stepcg *cg = container->cg;
	scoped_close int proc_fd = proc_open(pid);

	return cg && stepcg_holds(cg, proc_fd) > 0;
}

/* After a core dump Slurm kills whatever is listed, so slurmstepd is not. */
int container_list(const struct container *container, pid_t **pids, int *count)
{
	const struct stepcg *cg = container->cg;
	scoped_pidlist struct pidlist list = { 0 };
	int rc;

	*pids = NULL;
	*count = 0;
	if (!cg)
		return 0;
	/* Slurm reads /proc for each, on the CPUs that they need to exit. */
	wait_for_bomb(cg, container->site.unkillable_ms);
	rc = stepcg_processes(cg, REACH_HELPERS_TOO, &list);
	if (!list.count)
		return rc;
	*count = (int)list.count;
	*pids = xcalloc(list.count, sizeof(pid_t));
	memcpy(*pids, list.pids, list.count * sizeof(pid_t));
	return 0;
}

int container_destroy(struct container *container)
{
	const struct stepcg *cg = container->cg;
	struct step_owner owner;

	if (!container->created)
		return SLURM_SUCCESS;
	/* Only Slurm's kill timer comes here on another thread. */
	if (cg && !thread_is_main())
		notes_mark(cg, NOTE_PROGRAM);
	/*
	 * A slurmstepd with a stuck thread will not exit, and the janitor knows
	 * of it only through its cgroup. It removes that when the time comes.
	 */
	if (cg && thread_is_main() && pulse_own_is_stuck(cg))
		return SLURM_SUCCESS;
	/* After a drain, a later run of the job may have taken the cgroup. */
	if (cg &&
	    (notes_read_owner(cg, &owner) < 0 || owner.stepd == cg->stepd))
		stepcg_prune(cg);
	return cgroup_g_step_destroy(CG_TRACK);
}

/*
 * The janitor runs UnkillableStepProgram if Slurm's kill timer does not, and
 * nothing tells a plugin whether that timer is running. But its first act is
 * to fork, and no other thread but the main one forks once its time is up.
 */
void container_notice_fork(const struct container *container)
{
	const struct stepcg *cg = container->cg;
	int64_t ending_ms = container->ending_wall_ms;

	if (cg && ending_ms && !thread_is_main() &&
	    clock_wall_ms() - ending_ms >= container->site.unkillable_ms / 2)
		notes_mark(cg, NOTE_PROGRAM);
}
