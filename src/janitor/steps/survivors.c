/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looking for the threads of a step that have outlived SIGKILL. */
#include "janitor/steps/survivors.h"

#include "common/cgroup/empty.h"
#include "common/cgroup/kill.h"
#include "common/cgroup/thresholds.h"
#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "janitor/steps/thresholds.h"
#include "janitor/thresholds.h"
#include "janitor/wakeup.h"

/*
 * A slurmstepd may well outlive its job, waiting for an epilog, the controller
 * or another node. It counts as a survivor only while one of its threads is in
 * state D or T, and has not run between two looks.
 */
static int add_blocked_stepd(struct turn *turn)
{
	struct tracked_step *step = turn->step;
	struct blocked_thread *thread = &step->stepd_thread;
	const int64_t now_ms = clock_now_ms();
	int rc = 0;

	if (step->facts.cgroup == CGROUP_OWN &&
	    step->facts.history.job_over_ms && step->identity.stepd)
		rc = blocked_thread_look(thread, step->identity.stepd, now_ms);
	else
		*thread = (struct blocked_thread){ 0 };
	if (!thread->tid)
		return rc;
	if (now_ms < thread->since_ms + SECOND_LOOK_MS) {
		tracked_step_due_by(step, thread->since_ms + SECOND_LOOK_MS);
		return 0;
	}
	/* No event tells when the thread runs again. */
	tracked_step_due_by(step, now_ms + JANITOR_POLL_MS);
	return pidlist_add(&turn->survivors, thread->tid);
}

/*
 * After any exit, a cgroup stays populated for a moment with no thread listed.
 * So unlisted threads count only if a second look finds them too, or if the
 * step has survivors already. Until then, this empties the list and returns
 * -EAGAIN, which proves nothing either way.
 */
static int confirm_unlisted(struct turn *turn)
{
	struct tracked_step *step = turn->step;
	const int64_t now_ms = clock_now_ms();

	if (!pidlist_has(&turn->survivors, UNLISTED_THREADS)) {
		step->unlisted_ms = 0;
		return 0;
	}
	if (!step->unlisted_ms)
		step->unlisted_ms = now_ms;
	if (life_has_survivors(step->state) ||
	    now_ms >= step->unlisted_ms + UNLISTED_SETTLE_MS)
		return 0;
	tracked_step_due_by(step, step->unlisted_ms + UNLISTED_SETTLE_MS);
	turn->survivors.count = 0;
	return -EAGAIN;
}

/* Have the step woken by the time that all of these threads have exited. */
static void await_exit(const struct turn *turn, const struct pidlist *threads)
{
	struct tracked_step *step = turn->step;
	struct proc_status status = { 0 };
	int rc;

	wakeup_clear(turn->context, &step->exit_fd);
	if (!threads->count)
		return;
	if (step->facts.cgroup == CGROUP_OWN &&
	    wakeup_once(turn->context, &step->exit_fd,
			stepcg_watch_empty(turn->cg), EPOLLPRI, &step->due_ms))
		return;
	if (pidlist_has(threads, UNLISTED_THREADS)) {
		tracked_step_due_by(step, clock_now_ms() + JANITOR_POLL_MS);
		return;
	}
	/* All of them have to exit, so it is enough to watch any one. */
	rc = proc_status_read(threads->pids[threads->count - 1], &status);
	if (rc == 0)
		rc = pidfd_watch(status.tgid);
	wakeup_once(turn->context, &step->exit_fd, rc, EPOLLIN, &step->due_ms);
	/*
	 * Poll as well, because a pidfd does not show a thread that exits while
	 * its process stays. If the thread has gone already, look again soon.
	 */
	tracked_step_due_by(step,
			    clock_now_ms() + (proc_vanished(rc) ?
						      KILL_FIRST_INTERVAL_MS :
						      JANITOR_POLL_MS));
}

void survivors_look(struct turn *turn)
{
	scoped_pidlist struct pidlist helpers = { 0 };
	struct pidlist *survivors = &turn->survivors;
	struct tracked_step *step = turn->step;
	struct step_facts *facts = &step->facts;
	const bool owns = facts->cgroup == CGROUP_OWN;
	int rc = owns ? stuck_list(turn->cg, &facts->history, survivors) :
			survivors_list(turn->cg, SURVIVORS_EARLIER_RUN,
				       survivors);

	keep_first_error(&rc, confirm_unlisted(turn));
	/* Helpers that have not been killed yet keep the cgroups in use. */
	if (!survivors->count && owns && facts->history.stepd_gone_ms)
		keep_first_error(
			&rc,
			stepcg_threads(turn->cg, REACH_HELPERS_TOO, &helpers));
	await_exit(turn, survivors->count ? survivors : &helpers);
	keep_first_error(&rc, add_blocked_stepd(turn));
	if (rc < 0)
		tracked_step_due_by(step, clock_now_ms() + SECOND_LOOK_MS);

	/*
	 * A list that has failed does not prove the step empty. And a blocked
	 * thread of slurmstepd may yet turn out to be a survivor.
	 */
	facts->survivors.may_have_helpers = helpers.count || rc < 0;
	if (survivors->count)
		facts->survivors.finding = FOUND_SURVIVORS;
	else if (rc < 0 || step->stepd_thread.tid)
		facts->survivors.finding = FOUND_UNKNOWN;
	else
		facts->survivors.finding = FOUND_NOTHING;
}
