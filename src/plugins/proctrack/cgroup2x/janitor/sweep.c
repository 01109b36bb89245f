/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Killing and removing a step from outside. */
#include "plugins/proctrack/cgroup2x/janitor/sweep.h"

#include "common/cgroup/kill.h"
#include "common/cgroup/remove.h"
#include "common/util/clock.h"
#include "plugins/proctrack/cgroup2x/joblock.h"

/* lock is negative if it could not be had, which a full disk can cause. */
static bool is_still_ours(const struct dossier *dossier,
			  const struct stepcg *cg, int lock)
{
	struct step_identity now;

	if (dossier->ending.stepd_lives)
		return true;
	dossier_identify(cg, &now);
	return lock != -EAGAIN && dossier_matches(dossier, &now) &&
	       (now.has_owner || !stepcg_find_stepd(cg));
}

static void report(const struct dossier *dossier, struct office *office,
		   const char *action, size_t processes, const char *message)
{
	struct json_object *event = event_create("sweep", &dossier->source);

	event_set_text(event, "action", action);
	event_set_text(event, "stepd",
		       !dossier->ending.stepd_lives  ? "gone" :
		       dossier->ending.stepd_failing ? "unresponsive" :
						       "running");
	event_set_number(event, "processes", processes);
	report_event(office->reporter, REPORT_INFO, event, message);
}

static const char *why_killed(const struct ending *ending)
{
	if (!ending->stepd_lives)
		return "its slurmstepd is gone";
	if (ending->forfeits_grace)
		return "it looks like a fork bomb";
	return ending->stepd_failing ? "its slurmstepd is stuck or starved" :
				       "its slurmstepd has not killed them";
}

/* How many processes this kill is reported with; 0 if it is no news. */
static size_t count_for_report(const struct dossier *dossier,
			       const struct stepcg *cg)
{
	const struct ending *ending = &dossier->ending;
	scoped_pidlist struct pidlist found = { 0 };

	if (dossier->kills ||
	    (ending_since_ms(ending) && !ending->stepd_failing))
		return 0;
	if (ending->forfeits_grace)
		return dossier->bomb_size;
	stepcg_processes(cg, REACH_JOB, &found);
	return found.count;
}

int sweep_kill(struct dossier *dossier, const struct stepcg *cg,
	       struct office *office)
{
	const struct ending *ending = &dossier->ending;
	scoped_close int lock = joblock_for_sweep(office->site.spool_dir,
						  dossier->source.job_id);
	struct text message = { 0 };
	size_t found;

	if (!is_still_ours(dossier, cg, lock))
		return -EAGAIN;
	found = count_for_report(dossier, cg);
	notes_mark(cg, NOTE_KILL);
	/* The search takes long in a crowd, and the killed start no dump. */
	dossier->sparing =
		(dossier->kills ? dossier->sparing : !ending->forfeits_grace) &&
		stepcg_is_dumping(cg);
	stepcg_kill(cg, (dossier->sparing ? KILL_SPARE_DUMPING : 0) |
				(dossier->kills > 2 ? KILL_BY_THREAD : 0));
	if (!found)
		return 0;
	text_add(&message,
		 "sent SIGKILL to %s of step %s: its job has ended, and %s",
		 count_word(found, "process", "processes").str,
		 event_step_word(&dossier->source).str, why_killed(ending));
	report(dossier, office, "killed", found, message.str);
	return 0;
}

int sweep_remove(struct dossier *dossier, const struct stepcg *cg,
		 struct office *office)
{
	scoped_close int lock = joblock_for_sweep(office->site.spool_dir,
						  dossier->source.job_id);
	struct text message = { 0 };
	int rc;

	if (!is_still_ours(dossier, cg, lock))
		return -EAGAIN;
	/* slurmstepd may have removed it after this round had opened it. */
	if (faccessat(cg->step_fd, "cgroup.procs", F_OK, 0) < 0)
		return 0;
	rc = stepcg_remove(cg);
	if (rc == -EBUSY && !dossier->told_of_helpers &&
	    clock_now_ms() >
		    dossier->stepd_gone_ms + dossier->ending.timeout_ms &&
	    !stepcg_await_empty(cg, REACH_HELPERS_TOO, 0)) {
		dossier->told_of_helpers = true;
		report_log(office->reporter, REPORT_ERROR,
			   "step %s has ended, but an epilog or other helper "
			   "of its dead slurmstepd still runs in %s; it is "
			   "left alone",
			   event_step_word(&dossier->source).str, cg->path);
	}
	/* -EAGAIN is about the job's directory, which a later round gets. */
	if (rc < 0 && rc != -EAGAIN)
		return rc;
	text_add(&message, "removed the cgroups that step %s left behind",
		 event_step_word(&dossier->source).str);
	report(dossier, office, "removed", 0, message.str);
	return 0;
}
