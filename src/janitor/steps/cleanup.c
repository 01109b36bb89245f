/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Signalling a step from outside, and removing its cgroups. */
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

static int lock_job(const struct turn *turn)
{
	return job_lock_for_cleanup(turn->context->config.spool_dir,
				    turn->step->source.job_id);
}

/*
 * Whether it is safe to act on the cgroup. lock is the result of lock_job().
 *
 * -EAGAIN means that a step of the job is being launched. The cgroup is then
 * safe only while it has its own slurmstepd, since a new run cannot be taking
 * it. Any other error, such as a full disk, must not stop the clean-up.
 */
static bool is_still_ours(const struct turn *turn, int lock)
{
	pid_t stepd = 0;

	return tracked_step_still_owns(turn->step, turn->cg, &stepd) &&
	       (lock != -EAGAIN || stepd);
}

void cleanup_note_job_over(const struct turn *turn)
{
	scoped_close int lock = -EBADF;

	/*
	 * A cgroup that has neither an owner nor a slurmstepd may be one that a
	 * new run is making. A note there would end that run.
	 */
	if (!turn->step->identity.created_ms ||
	    notes_mark_ms(turn->cg, MARK_JOB_OVER))
		return;
	lock = lock_job(turn);
	if (lock >= 0 && is_still_ours(turn, lock))
		notes_mark_at(turn->cg, MARK_JOB_OVER,
			      turn->step->facts.history.job_over_ms);
}

void cleanup_lift_throttle(const struct turn *turn)
{
	scoped_close int lock = -EBADF;

	if (!memory_job_is_above_high(turn->cg))
		return;
	/* A later run of the job may have a step in the same job cgroup. */
	lock = lock_job(turn);
	if (lock >= 0 && notes_all_steps_have(turn->cg, MARK_JOB_OVER))
		memory_lift_job_high(turn->cg);
}

static bool stepd_is_blocked(const struct tracked_step *step)
{
	struct blocked_thread thread = { 0 };

	blocked_thread_look(&thread, step->identity.stepd, 0);
	return thread.tid != 0;
}

static void record_sweep(const struct turn *turn, const char *action,
			 size_t processes, const char *message)
{
	const struct tracked_step *step = turn->step;
	struct json_object *event = event_create("sweep", &step->source);

	field_set_text(event, "action", action);
	field_set_text(event, "stepd",
		       !step->identity.stepd  ? "gone" :
		       stepd_is_blocked(step) ? "unresponsive" :
						"running");
	field_set_number(event, "processes", processes);
	report_event(turn->context->reporter, REPORT_INFO, event, message);
}

static void record_signal(const struct turn *turn, int signal, size_t processes)
{
	const bool has_stepd = turn->step->identity.stepd != 0;
	struct word count = count_word(processes, "process", "processes");
	struct word name = event_step_word(&turn->step->source);
	struct text message = { 0 };

	if (signal == SIGTERM)
		text_add(&message,
			 "sent SIGTERM to step %s, which has %s: its job has "
			 "ended, and its slurmstepd %s",
			 name.str, count.str,
			 has_stepd ? "has sent none" : "is gone");
	else
		text_add(&message,
			 "sent SIGKILL to %s of step %s: its job has ended, "
			 "and its slurmstepd %s",
			 count.str, name.str,
			 has_stepd ? "has not killed them" : "is gone");
	record_sweep(turn, signal == SIGTERM ? "terminated" : "killed",
		     processes, message.str);
}

/*
 * Record the kill of the helpers just before it, while their names can still be
 * read. Returns whether there are any.
 */
static bool record_helpers(const struct turn *turn)
{
	const struct tracked_step *step = turn->step;
	scoped_pidlist struct pidlist helpers = { 0 };
	struct proc_status status = { 0 };
	struct text message = { 0 };

	stepcg_processes(turn->cg, REACH_HELPERS_ONLY, &helpers);
	if (!helpers.count)
		return false;
	proc_status_read(helpers.pids[0], &status);
	text_add(&message,
		 "sent SIGKILL to %s that the slurmstepd of step %s started, "
		 "such as pid %d (%s): its job ended %s ago",
		 count_word(helpers.count, "helper", "helpers").str,
		 event_step_word(&step->source).str, helpers.pids[0],
		 status.name,
		 span_word(clock_now_ms() - step->facts.history.job_over_ms)
			 .str);
	record_sweep(turn, "killed", helpers.count, message.str);
	return true;
}

/*
 * Log a step's first failure, and no later one. -EBUSY is not logged, because a
 * cgroup is busy for a moment after its last process has gone.
 */
static void log_first_error(const struct turn *turn, const char *verb, int rc)
{
	if (rc >= 0 || rc == -EBUSY || turn->step->told_error)
		return;
	turn->step->told_error = true;
	report_log(turn->context->reporter, REPORT_ERROR,
		   "the janitor cannot %s step %s (%s); will keep trying", verb,
		   event_step_word(&turn->step->source).str,
		   error_word(rc).str);
}

static int try_to_terminate(const struct turn *turn)
{
	scoped_close int lock = lock_job(turn);
	scoped_pidlist struct pidlist found = { 0 };
	const struct stepcg *cg = turn->cg;
	int rc;

	if (!is_still_ours(turn, lock))
		return -EAGAIN;
	stepcg_processes(cg, REACH_JOB, &found);
	rc = stepcg_terminate(cg, REACH_JOB,
			      turn->context->config.signals_children);
	/* A process that is suspended or held could not handle the signal. */
	stepcg_suspend(cg, false);
	hold_end(cg);
	log_first_error(turn, "signal", rc);
	if (rc < 0)
		return rc;
	turn->step->facts.history.term_ms = clock_now_ms();
	notes_add_sigterm(cg);
	if (found.count)
		record_signal(turn, SIGTERM, found.count);
	return 0;
}

void cleanup_terminate(const struct turn *turn)
{
	if (try_to_terminate(turn) < 0)
		tracked_step_due_by(turn->step,
				    clock_now_ms() + KILL_FIRST_INTERVAL_MS);
}

/*
 * Whether the job's processes that are left have had no SIGKILL yet, so that
 * their timeout starts with this one.
 */
static bool is_first_kill(const struct turn *turn)
{
	const struct step_facts *facts = &turn->step->facts;
	scoped_pidlist struct pidlist tasks = { 0 };
	scoped_pidlist struct pidlist job = { 0 };

	if (!facts->history.killed_ms)
		return true;
	/* The wait, this janitor or an earlier one has killed everything. */
	if (facts->history.waiting_ms || facts->history.janitor_kills ||
	    facts->report.drained || notes_read_kill(turn->cg).janitor_ms)
		return false;
	/*
	 * slurmstepd's SIGKILL has spared the task epilog. So if the step has
	 * processes but no survivor among its tasks, those are the epilog's.
	 */
	return survivors_list(turn->cg, SURVIVORS_TASKS, &tasks) == 0 &&
	       !tasks.count && stepcg_threads(turn->cg, REACH_JOB, &job) == 0 &&
	       job.count;
}

/*
 * Whether something other than a helper resists SIGKILL. The step's state is
 * not enough to tell: a janitor that has just started kills before it looks.
 */
static bool has_other_survivors(const struct turn *turn)
{
	const struct tracked_step *step = turn->step;
	scoped_pidlist struct pidlist survivors = { 0 };
	int rc = survivors_list(turn->cg, SURVIVORS_JOB, &survivors);

	return life_has_survivors(step->state) || survivors.count ||
	       (step->facts.report.recorded &&
		(rc < 0 || stepd_is_blocked(step)));
}

static int send_sigkill(const struct turn *turn, enum stepcg_reach reach)
{
	struct tracked_step *step = turn->step;
	struct step_history *history = &step->facts.history;
	unsigned int flags = 0;

	/*
	 * The search for a core dump is slow. Once a kill has found none it can
	 * be left out, because a killed process starts no dump.
	 */
	step->spares_dump = (!history->janitor_kills || step->spares_dump) &&
			    stepcg_is_dumping(turn->cg, REACH_JOB);
	if (step->spares_dump)
		flags |= KILL_SPARE_DUMPING;
	if (history->janitor_kills >= CHEAP_KILLS)
		flags |= KILL_BY_THREAD;
	history->janitor_kills++;
	if (reach == REACH_HELPERS_TOO)
		history->killed_helpers = true;
	return stepcg_kill(turn->cg, reach, flags);
}

/*
 * A kill can start two timeouts: that of the job's processes, and that of the
 * helpers. Each is noted before the kill, in case the janitor dies, although
 * the note of an earlier SIGKILL is not replaced then. Each is noted again
 * afterwards, so that the time that the kill took does not count.
 */
static void try_to_kill(const struct turn *turn, enum stepcg_reach reach)
{
	struct step_history *history = &turn->step->facts.history;
	scoped_close int lock = lock_job(turn);
	scoped_pidlist struct pidlist found = { 0 };
	struct helpers_note helpers = { 0 };
	bool is_first;
	int rc;

	if (!is_still_ours(turn, lock))
		return;
	is_first = is_first_kill(turn);
	if (is_first) {
		stepcg_processes(turn->cg, REACH_JOB, &found);
		/*
		 * This also tells slurmstepd that the SIGKILL is no stranger's.
		 */
		notes_mark_kill(turn->cg);
	}
	/* Helpers must not restart the timeout of something that is stuck. */
	if (reach == REACH_HELPERS_TOO && !history->killed_helpers &&
	    record_helpers(turn) && !has_other_survivors(turn)) {
		helpers.began_ms = clock_now_ms();
		notes_write_helpers(turn->cg, &helpers);
	}

	rc = send_sigkill(turn, reach);

	if (is_first)
		history->killed_ms = clock_now_ms();
	if (helpers.began_ms)
		history->helpers_killed_ms = helpers.ended_ms = clock_now_ms();
	if (is_first && is_still_ours(turn, lock)) {
		struct kill_note note = notes_read_kill(turn->cg);

		note.janitor_ms = clock_now_ms();
		if (!note.first_ms)
			note.first_ms = note.janitor_ms;
		notes_write_kill(turn->cg, &note);
	}
	if (helpers.began_ms && is_still_ours(turn, lock))
		notes_write_helpers(turn->cg, &helpers);
	log_first_error(turn, "kill all of", rc);
	if (found.count)
		record_signal(turn, SIGKILL, found.count);
}

void cleanup_kill(const struct turn *turn, enum stepcg_reach reach)
{
	struct step_facts *facts = &turn->step->facts;

	try_to_kill(turn, reach);
	facts->next_kill_ms = kill_next_ms(clock_now_ms(), NEVER_MS,
					   facts->history.janitor_kills);
}

static int try_to_remove(const struct turn *turn)
{
	const struct event_source *source = &turn->step->source;
	scoped_close int lock = lock_job(turn);
	struct text message = { 0 };
	int rc;

	if (!is_still_ours(turn, lock))
		return -EAGAIN;
	/* Only the cgroup can tell how much shared memory the step has left. */
	config_enter_shared_memory(&turn->context->config, turn->cg, source);
	rc = stepcg_remove(turn->cg);
	log_first_error(turn, "remove", rc);
	if (rc < 0)
		return rc;
	text_add(&message, "removed the cgroups that step %s left behind",
		 event_step_word(source).str);
	record_sweep(turn, "removed", 0, message.str);
	return 0;
}

void cleanup_remove(const struct turn *turn)
{
	if (try_to_remove(turn) < 0)
		tracked_step_due_by(turn->step, clock_now_ms() + SETTLE_MS);
}
