/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Doing for one step what ending.h says is due. */
#include "janitor/steps/update.h"

#include "common/cgroup/hold.h"
#include "common/cgroup/kill.h"
#include "common/cgroup/thresholds.h"
#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "common/util/backoff.h"
#include "common/util/clock.h"
#include "janitor/steps/cleanup.h"
#include "janitor/steps/thresholds.h"
#include "janitor/steps/unkillable_program.h"
#include "janitor/thresholds.h"
#include "janitor/wakeup.h"

static void due_by(struct tracked_step *step, int64_t time_ms)
{
	step->due_ms = MIN(step->due_ms, time_ms);
}

/* The notes of an inherited cgroup are the later run's, but for one. */
static void mark(const struct tracked_step *step, const struct stepcg *cg,
		 enum mark which)
{
	struct earlier_run_note note;

	if (step->role == ROLE_CURRENT) {
		notes_mark(cg, which);
		return;
	}
	note = notes_read_earlier_run(cg);
	if (which != MARK_DRAINED || !note.killed_ms || note.drained_ms)
		return;
	note.drained_ms = clock_now_ms();
	notes_write_earlier_run(cg, &note);
}

static void kill_when_due(struct tracked_step *step, const struct stepcg *cg,
			  const struct context *context)
{
	int64_t now_ms = clock_now_ms();
	bool helpers = ending_helpers_ms(&step->history, now_ms) <= now_ms;

	if (now_ms >= ending_term_ms(&step->history) &&
	    !cleanup_terminate(step, cg, context))
		due_by(step, now_ms + KILL_FIRST_INTERVAL_MS);
	if (now_ms < ending_kill_ms(&step->history))
		return;
	if (helpers && !step->killed_helpers)
		step->next_kill_ms = now_ms;
	if (now_ms >= step->next_kill_ms) {
		cleanup_kill(step, cg, helpers, context);
		step->next_kill_ms =
			kill_next_ms(clock_now_ms(), NEVER_MS, step->kills);
	}
	due_by(step, step->next_kill_ms);
}

static int list_survivors(const struct tracked_step *step,
			  const struct stepcg *cg, struct pidlist *survivors)
{
	const struct step_history *history = &step->history;

	if (step->role == ROLE_EARLIER_RUN)
		return survivors_list(cg, SURVIVORS_EARLIER_RUN, survivors);
	if (history->stepd_gone_ms && step->killed_helpers)
		return survivors_list(cg, SURVIVORS_ALL, survivors);
	if (history->emptied && !history->stepd_gone_ms &&
	    !step->killed_helpers)
		return 0;
	/* A task epilog can outlast a SIGKILL, and runs until the wait. */
	return survivors_list(cg,
			      history->waiting_ms || step->kills ?
				      SURVIVORS_JOB :
				      SURVIVORS_DYING,
			      survivors);
}

/*
 * A slurmstepd may well outlive its job, waiting for an epilog, the controller
 * or another node. It is a survivor only while the kernel holds a thread of it.
 */
static int add_blocked_stepd(struct tracked_step *step,
			     struct pidlist *survivors)
{
	struct blocked_thread *thread = &step->stepd_thread;
	int64_t now_ms = clock_now_ms();
	int rc = 0;

	if (step->role != ROLE_CURRENT || !step->history.job_over_ms ||
	    !step->identity.stepd)
		*thread = (struct blocked_thread){ 0 };
	else
		rc = blocked_thread_look(thread, step->identity.stepd, now_ms);
	if (!thread->tid)
		return rc;
	if (now_ms < thread->since_ms + SECOND_LOOK_MS) {
		due_by(step, thread->since_ms + SECOND_LOOK_MS);
		return 0;
	}
	/* No event tells when the thread runs again. */
	due_by(step, now_ms + JANITOR_POLL_MS);
	return pidlist_add(survivors, thread->tid);
}

/*
 * A cgroup stays populated for a moment after any exit, so unlisted threads
 * count only at a second look. Until then this fails, and empties the list.
 */
static int confirm_unlisted(struct tracked_step *step,
			    struct pidlist *survivors)
{
	const int64_t now_ms = clock_now_ms();

	if (!pidlist_has(survivors, UNLISTED_THREADS)) {
		step->unlisted_ms = 0;
		return 0;
	}
	if (!step->unlisted_ms)
		step->unlisted_ms = now_ms;
	if (step->report.resisting ||
	    now_ms >= step->unlisted_ms + UNLISTED_SETTLE_MS)
		return 0;
	due_by(step, step->unlisted_ms + UNLISTED_SETTLE_MS);
	survivors->count = 0;
	return -EAGAIN;
}

/* All that are left have to go before the step is empty, so any one will do. */
static void await_exit(struct tracked_step *step, const struct stepcg *cg,
		       const struct pidlist *left,
		       const struct context *context)
{
	struct proc_status status = { 0 };
	int rc;

	wakeup_clear(context, &step->exit_fd);
	if (!left->count ||
	    (step->role == ROLE_CURRENT &&
	     wakeup_set(context, &step->exit_fd, stepcg_watch_empty(cg),
			EPOLLPRI, &step->due_ms)))
		return;
	if (pidlist_has(left, UNLISTED_THREADS)) {
		due_by(step, clock_now_ms() + JANITOR_POLL_MS);
		return;
	}
	rc = proc_status_read(left->pids[left->count - 1], &status);
	if (rc == 0)
		rc = pidfd_watch(status.tgid);
	wakeup_set(context, &step->exit_fd, rc, EPOLLIN, &step->due_ms);
	/* A thread can go without its process, which a pidfd does not show. */
	due_by(step,
	       clock_now_ms() + (proc_vanished(rc) ? KILL_FIRST_INTERVAL_MS :
						     JANITOR_POLL_MS));
}

static void check(struct tracked_step *step, const struct stepcg *cg,
		  const struct context *context)
{
	scoped_pidlist struct pidlist survivors = { 0 };
	scoped_pidlist struct pidlist helpers = { 0 };
	struct step_history *history = &step->history;
	int rc = list_survivors(step, cg, &survivors);

	keep_first_error(&rc, confirm_unlisted(step, &survivors));
	if (!survivors.count && history->stepd_gone_ms &&
	    step->role == ROLE_CURRENT)
		keep_first_error(
			&rc, stepcg_threads(cg, REACH_HELPERS_TOO, &helpers));
	await_exit(step, cg, survivors.count ? &survivors : &helpers, context);
	keep_first_error(&rc, add_blocked_stepd(step, &survivors));
	/* A list that has failed does not prove the step empty. */
	history->has_helpers = helpers.count || rc < 0;
	if (rc < 0)
		due_by(step, clock_now_ms() + SECOND_LOOK_MS);
	/* A blocked thread of slurmstepd may yet prove to be a survivor. */
	step->is_clear = rc == 0 && !survivors.count && !step->stepd_thread.tid;
	if (survivors.count)
		due_by(step, stuck_report_observe(&step->report, cg, history,
						  &survivors, &step->source,
						  context));
	else if (step->is_clear)
		stuck_report_conclude(&step->report,
				      step->role == ROLE_CURRENT ?
					      notes_mark_ms(cg, MARK_EMPTY) :
					      0,
				      &step->source, context->reporter);
	history->has_survivors = step->report.resisting;
	if (step->report.recorded)
		mark(step, cg, MARK_REPORTED);
	if (step->role == ROLE_CURRENT && *step->report.summary)
		notes_write_stuck(cg, stuck_report_words(&step->report));
}

static void drain_when_due(struct tracked_step *step, const struct stepcg *cg,
			   const struct context *context)
{
	const struct step_history *history = &step->history;
	int64_t now_ms = clock_now_ms();

	step->must_drain = false;
	if (ending_phase(history, now_ms) != PHASE_STUCK ||
	    !step->report.overdue)
		return;
	/* Once only: an administrator may resume the node regardless. */
	if (tracked_step_is_drained_for(step, context))
		step->drained = true;
	if (step->drained)
		mark(step, cg, MARK_DRAINED);
	if (now_ms < ending_drain_ms(history))
		return;
	step->must_drain = !step->drained;
	if (step->program_ms || step->ran_program ||
	    !*context->config.unkillable_program)
		return;
	step->ran_program = true;
	if (step->role != ROLE_CURRENT ||
	    notes_mark(cg, MARK_PROGRAM) != -EEXIST)
		unkillable_program_run(context, step);
}

static void act(struct tracked_step *step, const struct stepcg *cg,
		const struct context *context)
{
	struct step_history *history = &step->history;
	int64_t now_ms;

	if (step->role == ROLE_CURRENT)
		kill_when_due(step, cg, context);
	now_ms = clock_now_ms();
	if (now_ms >= ending_check_ms(history))
		check(step, cg, context);
	drain_when_due(step, cg, context);
	if (step->role == ROLE_CURRENT &&
	    ending_phase(history, now_ms) == PHASE_GONE &&
	    cleanup_remove(step, cg, context) < 0)
		due_by(step, now_ms + SETTLE_MS);
	due_by(step, ending_next_ms(history, now_ms));
}

static enum update_result update_later(struct tracked_step *step)
{
	due_by(step, clock_now_ms() + SECOND_LOOK_MS);
	return STEP_STAYS;
}

/* Slurm's timer may yet drain the node for a step that has been stuck. */
static enum update_result update_past(struct tracked_step *step,
				      const struct context *context)
{
	step->role = ROLE_PAST;
	step->must_drain = false;
	step->history.has_survivors = false;
	step->is_clear = true;
	step->lacks_earlier_run = false;
	wakeup_clear(context, &step->exit_fd);
	stuck_report_conclude(&step->report, 0, &step->source,
			      context->reporter);
	if (!*step->report.reason)
		return STEP_IS_DONE;
	tracked_step_learn_of_stepd(step, context);
	if (step->stepd_fd < 0)
		due_by(step, clock_now_ms() + JANITOR_POLL_MS);
	return STEP_STAYS;
}

static enum update_result update_inherited(struct tracked_step *step,
					   const struct stepcg *cg,
					   const struct context *context)
{
	struct step_history *history = &step->history;
	int64_t killed_ms = notes_read_earlier_run(cg).killed_ms;

	if (!killed_ms)
		return update_past(step, context);
	if (!ending_since_ms(history)) {
		history->killed_ms = killed_ms;
		step->drained = step->ran_program = step->report.recorded =
			notes_read_earlier_run(cg).drained_ms;
	}
	tracked_step_learn_of_stepd(step, context);
	/*
	 * Once the later run has been killed too, nothing tells whose a dying
	 * process is. All of them then count as the later run's, so that none
	 * drains the node before its own timeout is over. But while the earlier
	 * slurmstepd lives, its timer still has to be expected.
	 */
	if (!step->report.recorded && !step->identity.stepd &&
	    notes_read_kill(cg).first_ms) {
		step->report.resisting = false;
		stuck_report_drop_evidence(&step->report);
		notes_clear_earlier_run(cg);
		return update_past(step, context);
	}
	if (!history->job_over_ms)
		history->job_over_ms = killed_ms;
	act(step, cg, context);
	if (!step->is_clear)
		return STEP_STAYS;
	notes_clear_earlier_run(cg);
	return update_past(step, context);
}

static enum update_result update_current(struct tracked_step *step,
					 struct stepcg *cg,
					 const struct context *context)
{
	struct step_identity identity;
	int64_t earlier_ms;

	if (step_identify(step, cg, &identity) < 0)
		return update_later(step);
	earlier_ms = notes_read_earlier_run(cg).killed_ms;
	if (!tracked_step_matches(step, &identity)) {
		bool inherited = step->identity.inode == identity.inode &&
				 step->identity.created_ms &&
				 earlier_ms > step->identity.created_ms;

		step->role = inherited ? ROLE_EARLIER_RUN : ROLE_PAST;
		step->is_clear = false;
		step->due_ms = 0;
		return STEP_IS_REPLACED;
	}
	cg->stepd = identity.stepd;
	tracked_step_learn(step, cg, &identity, context);
	if (!identity.stepd)
		hold_end(cg);
	if (identity.stepd && step->stepd_fd < 0)
		due_by(step, clock_now_ms() + JANITOR_POLL_MS);
	/* Beside another proctrack plugin, only holds are ours. */
	if (!context->config.has_our_proctrack)
		return STEP_STAYS;
	cleanup_note_job_over(step, cg, context);
	cleanup_lift_throttle(step, cg, context);
	act(step, cg, context);
	return earlier_ms && earlier_ms <= identity.created_ms ? STEP_INHERITS :
								 STEP_STAYS;
}

enum update_result update_step(struct tracked_step *step,
			       const struct context *context)
{
	scoped_stepcg struct stepcg *cg = NULL;
	int rc = step->role == ROLE_PAST ?
			 -ENOENT :
			 stepcg_open(&cg, &context->config.layout, step->path);

	step->due_ms = NEVER_MS;
	if (tree_vanished(rc))
		return update_past(step, context);
	if (rc < 0)
		return update_later(step);
	return step->role == ROLE_CURRENT ? update_current(step, cg, context) :
					    update_inherited(step, cg, context);
}

struct tracked_step *update_make_earlier_run(const struct tracked_step *current)
{
	struct tracked_step *step = tracked_step_create(current->path);

	if (!step)
		return NULL;
	step->role = ROLE_EARLIER_RUN;
	step->found_ms = clock_now_ms();
	step->name = current->name;
	step->source = current->source;
	step->history.timeouts = current->history.timeouts;
	return step;
}
