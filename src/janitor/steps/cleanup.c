/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Killing and removing a step from outside. */
#include "janitor/steps/cleanup.h"

#include <signal.h>

#include "common/cgroup/freezer.h"
#include "common/cgroup/hold.h"
#include "common/cgroup/job_lock.h"
#include "common/cgroup/kill.h"
#include "common/cgroup/memory.h"
#include "common/cgroup/remove.h"
#include "common/cgroup/thresholds.h"
#include "common/proc/proc.h"
#include "common/util/clock.h"

/* lock is negative if it could not be had, which a full disk can cause. */
static bool is_still_ours(const struct tracked_step *step,
			  const struct stepcg *cg, int lock)
{
	struct step_identity identity;

	return step_identify(step, cg, &identity) == 0 &&
	       (lock != -EAGAIN || identity.stepd) &&
	       tracked_step_matches(step, &identity);
}

void cleanup_note_job_over(const struct tracked_step *step,
			   const struct stepcg *cg,
			   const struct context *context)
{
	scoped_close int lock = -EBADF;

	/* A cgroup that tells of no run may be one that a new run is making. */
	if (!step->history.job_over_ms || !step->identity.created_ms ||
	    notes_mark_ms(cg, MARK_JOB_OVER))
		return;
	lock = job_lock_for_cleanup(context->config.spool_dir,
				    step->source.job_id);
	if (lock >= 0 && is_still_ours(step, cg, lock))
		notes_mark_at(cg, MARK_JOB_OVER, step->history.job_over_ms);
}

void cleanup_lift_throttle(const struct tracked_step *step,
			   const struct stepcg *cg,
			   const struct context *context)
{
	scoped_close int lock = -EBADF;

	if (!step->history.job_over_ms || !step->identity.stepd ||
	    !memory_job_is_above_high(cg))
		return;
	/* A later run of the job may have a step in the same job cgroup. */
	lock = job_lock_for_cleanup(context->config.spool_dir,
				    step->source.job_id);
	if (lock >= 0 && notes_all_steps_have(cg, MARK_JOB_OVER))
		memory_lift_job_high(cg);
}

static bool stepd_is_blocked(const struct tracked_step *step)
{
	struct blocked_thread thread = { 0 };

	blocked_thread_look(&thread, step->identity.stepd, 0);
	return thread.tid != 0;
}

static void record(const struct tracked_step *step,
		   const struct context *context, const char *action,
		   size_t processes, const char *message)
{
	struct json_object *event = event_create("sweep", &step->source);

	field_set_text(event, "action", action);
	field_set_text(event, "stepd",
		       !step->identity.stepd  ? "gone" :
		       stepd_is_blocked(step) ? "unresponsive" :
						"running");
	field_set_number(event, "processes", processes);
	report_event(context->reporter, REPORT_INFO, event, message);
}

static void record_signal(const struct tracked_step *step,
			  const struct context *context, int signal,
			  size_t processes)
{
	struct word count = count_word(processes, "process", "processes");
	struct word name = event_step_word(&step->source);
	struct text message = { 0 };

	if (signal == SIGTERM)
		text_add(&message,
			 "sent SIGTERM to step %s, which has %s: its job has "
			 "ended, and its slurmstepd %s",
			 name.str, count.str,
			 step->identity.stepd ? "has sent none" : "is gone");
	else
		text_add(&message,
			 "sent SIGKILL to %s of step %s: its job has ended, "
			 "and its slurmstepd %s",
			 count.str, name.str,
			 step->identity.stepd ? "has not killed them" :
						"is gone");
	record(step, context, signal == SIGTERM ? "terminated" : "killed",
	       processes, message.str);
}

/* Returns whether there are any. They are named while they can be. */
static bool record_helpers(const struct tracked_step *step,
			   const struct stepcg *cg,
			   const struct context *context)
{
	scoped_pidlist struct pidlist helpers = { 0 };
	struct proc_status status = { 0 };
	struct text message = { 0 };

	stepcg_processes(cg, REACH_HELPERS_ONLY, &helpers);
	if (!helpers.count)
		return false;
	proc_status_read(helpers.pids[0], &status);
	text_add(&message,
		 "sent SIGKILL to %s that the slurmstepd of step %s started, "
		 "such as pid %d (%s): its job ended %s ago",
		 count_word(helpers.count, "helper", "helpers").str,
		 event_step_word(&step->source).str, helpers.pids[0],
		 status.name,
		 span_word(clock_now_ms() - step->history.job_over_ms).str);
	record(step, context, "killed", helpers.count, message.str);
	return true;
}

/* A cgroup is busy for a moment after its last process has gone. */
static void log_first_error(struct tracked_step *step,
			    const struct context *context, const char *verb,
			    int rc)
{
	if (rc >= 0 || rc == -EBUSY || step->told_error)
		return;
	step->told_error = true;
	report_log(context->reporter, REPORT_ERROR,
		   "the janitor cannot %s step %s (%s); will keep trying", verb,
		   event_step_word(&step->source).str, error_word(rc).str);
}

bool cleanup_terminate(struct tracked_step *step, const struct stepcg *cg,
		       const struct context *context)
{
	scoped_close int lock = job_lock_for_cleanup(context->config.spool_dir,
						     step->source.job_id);
	scoped_pidlist struct pidlist found = { 0 };
	int rc;

	if (!is_still_ours(step, cg, lock))
		return false;
	stepcg_processes(cg, REACH_JOB, &found);
	rc = stepcg_terminate(cg, REACH_JOB, context->config.signals_children);
	stepcg_suspend(cg, false);
	hold_end(cg);
	log_first_error(step, context, "signal", rc);
	if (rc < 0)
		return false;
	step->history.term_ms = clock_now_ms();
	notes_add_sigterm(cg);
	if (found.count)
		record_signal(step, context, SIGTERM, found.count);
	return true;
}

/* Whether all that the job has left here is yet to get its first SIGKILL. */
static bool is_first_kill(const struct tracked_step *step,
			  const struct stepcg *cg)
{
	scoped_pidlist struct pidlist killed = { 0 };
	scoped_pidlist struct pidlist job = { 0 };

	if (!step->history.killed_ms)
		return true;
	/* A kill by slurmstepd spares the task epilog, until the wait. */
	return !step->kills && !step->drained && !step->history.waiting_ms &&
	       !notes_read_kill(cg).janitor_ms &&
	       survivors_list(cg, SURVIVORS_TASKS, &killed) == 0 &&
	       !killed.count && stepcg_threads(cg, REACH_JOB, &job) == 0 &&
	       job.count;
}

/* A new janitor kills before it has looked, so it asks the kernel. */
static bool is_resisting(const struct tracked_step *step,
			 const struct stepcg *cg)
{
	scoped_pidlist struct pidlist survivors = { 0 };
	int rc = survivors_list(cg, SURVIVORS_JOB, &survivors);

	return step->history.has_survivors || survivors.count ||
	       (step->report.recorded && (rc < 0 || stepd_is_blocked(step)));
}

void cleanup_kill(struct tracked_step *step, const struct stepcg *cg,
		  bool helpers, const struct context *context)
{
	scoped_close int lock = job_lock_for_cleanup(context->config.spool_dir,
						     step->source.job_id);
	scoped_pidlist struct pidlist found = { 0 };
	struct step_history *history = &step->history;
	struct helpers_note note = { 0 };
	unsigned int flags = 0;
	bool only_helpers;
	bool is_first;
	int rc;

	if (!is_still_ours(step, cg, lock))
		return;
	is_first = is_first_kill(step, cg);
	/* Without this note, slurmstepd would report a stranger's SIGKILL. */
	if (is_first) {
		stepcg_processes(cg, REACH_JOB, &found);
		notes_mark_kill(cg);
	}
	only_helpers = helpers && !step->killed_helpers &&
		       record_helpers(step, cg, context) &&
		       !is_resisting(step, cg);
	if (only_helpers) {
		note.began_ms = clock_now_ms();
		notes_write_helpers(cg, &note);
	}
	step->killed_helpers = step->killed_helpers || helpers;
	/* A killed process starts no dump, so the slow search can end. */
	step->spares_dump = (!step->kills || step->spares_dump) &&
			    stepcg_is_dumping(cg, REACH_JOB);
	if (step->spares_dump)
		flags |= KILL_SPARE_DUMPING;
	if (step->kills >= CHEAP_KILLS)
		flags |= KILL_BY_THREAD;
	rc = stepcg_kill(cg, helpers ? REACH_HELPERS_TOO : REACH_JOB, flags);
	step->kills++;
	/* A timeout counts from now, however long the work above has taken. */
	if (is_first)
		history->killed_ms = clock_now_ms();
	if (only_helpers)
		history->helpers_killed_ms = clock_now_ms();
	if (is_first && is_still_ours(step, cg, lock))
		notes_write_kill(
			cg, &(struct kill_note){ notes_read_kill(cg).first_ms,
						 clock_now_ms() });
	if (only_helpers && is_still_ours(step, cg, lock)) {
		note.ended_ms = clock_now_ms();
		notes_write_helpers(cg, &note);
	}
	log_first_error(step, context, "kill all of", rc);
	if (found.count)
		record_signal(step, context, SIGKILL, found.count);
}

int cleanup_remove(struct tracked_step *step, const struct stepcg *cg,
		   const struct context *context)
{
	scoped_close int lock = job_lock_for_cleanup(context->config.spool_dir,
						     step->source.job_id);
	const struct node_config *config = &context->config;
	struct text message = { 0 };
	int rc;

	if (!is_still_ours(step, cg, lock))
		return -EAGAIN;
	config_enter_shared_memory(config, cg, &step->source);
	rc = stepcg_remove(cg);
	log_first_error(step, context, "remove", rc);
	if (rc < 0)
		return rc;
	text_add(&message, "removed the cgroups that step %s left behind",
		 event_step_word(&step->source).str);
	record(step, context, "removed", 0, message.str);
	return 0;
}
