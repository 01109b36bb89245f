/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The times at which things fall due at the end of a step. */
#include "janitor/steps/timeline.h"

#include "common/cgroup/thresholds.h"
#include "common/util/clock.h"
#include "janitor/drain/thresholds.h"
#include "janitor/steps/thresholds.h"

/* A start of 0 means that the thing has not happened. */
static int64_t after(int64_t start_ms, int64_t span_ms)
{
	return start_ms ? start_ms + span_ms : NEVER_MS;
}

/*
 * Whether the step is still owed a SIGTERM before it may be killed. A step that
 * Slurm has sent SIGKILL is owed none.
 *
 * A user can send SIGTERM to a job that then runs on. So a SIGTERM does not
 * count if its KillWait had passed before the job ended.
 */
static bool lacks_sigterm(const struct step_history *history)
{
	if (history->killed_ms || history->waiting_ms)
		return false;
	return !history->term_ms ||
	       history->term_ms + history_kill_wait_ms(history) <
		       history->job_over_ms;
}

int64_t timeline_term_ms(const struct step_history *history)
{
	if (!history->job_over_ms || !lacks_sigterm(history))
		return NEVER_MS;
	/* A slurmstepd that lives gets KillWait to send SIGTERM itself. */
	return history->stepd_gone_ms ? history->job_over_ms :
					history_kill_wait_end_ms(history);
}

int64_t timeline_kill_ms(const struct step_history *history)
{
	if (!history->job_over_ms || lacks_sigterm(history))
		return NEVER_MS;
	return history_kill_wait_end_ms(history) + KILL_DELAY_MS;
}

/*
 * Like stuck_since_ms(), but as Slurm's timer counts it. The timer runs from
 * the first SIGKILL, even if that one spared the processes that are left.
 */
static int64_t slurms_since_ms(const struct step_history *history)
{
	struct step_history for_slurm = *history;

	if (history->first_kill_ms)
		for_slurm.killed_ms =
			MIN(history->first_kill_ms, history->killed_ms);
	return stuck_since_ms(&for_slurm);
}

/*
 * The start of the timeout after which survivors drain the node, or 0.
 *
 * A SIGKILL alone starts no such timeout: a user may have killed one step of a
 * job that runs on. The timeout starts with the wait, or else when the job is
 * over and has had its KillWait. Helpers that were all that was left have a
 * timeout of their own, from their SIGKILL.
 */
static int64_t drain_since_ms(const struct step_history *history)
{
	const int64_t since_ms = stuck_since_ms(history);
	int64_t start_ms = NEVER_MS;

	if (!since_ms || history->helpers_killed_ms)
		return since_ms;
	if (history->waiting_ms && !history_only_stepd_is_left(history))
		start_ms = history->waiting_ms;
	if (history->job_over_ms)
		start_ms =
			MIN(start_ms,
			    MAX(since_ms, history_kill_wait_end_ms(history)));
	return start_ms == NEVER_MS ? 0 : start_ms;
}

void timeline_slurm_timers_ms(const struct step_history *history,
			      int64_t timers_ms[SLURM_TIMERS])
{
	const int64_t starts_ms[SLURM_TIMERS] = { slurms_since_ms(history),
						  history->waiting_ms,
						  drain_since_ms(history) };

	for (size_t i = 0; i < SLURM_TIMERS; i++)
		timers_ms[i] = history->stepd_gone_ms ?
				       NEVER_MS :
				       after(starts_ms[i],
					     history->timeouts.timeout_ms);
}

int64_t timeline_helpers_ms(const struct step_history *history, int64_t now_ms)
{
	const struct step_timeouts *timeouts = &history->timeouts;
	const int64_t kill_ms = timeline_kill_ms(history);
	int64_t due_ms = history->job_over_ms + timeouts->timeout_ms;
	int64_t timers_ms[SLURM_TIMERS];

	/* Under PrologFlags=RunInJob, a helper may be the site's Epilog. */
	if (kill_ms == NEVER_MS ||
	    (timeouts->epilog_in_job && !history->stepd_gone_ms))
		return NEVER_MS;
	due_ms = MAX(MAX(due_ms, kill_ms), now_ms);
	if (!timeouts->has_program)
		return due_ms;
	/*
	 * Once Slurm's timer has fired, a helper may be the site's
	 * UnkillableStepProgram. Leave it the time that Slurm allows it.
	 */
	timeline_slurm_timers_ms(history, timers_ms);
	for (size_t i = 0; i < SLURM_TIMERS; i++)
		if (due_ms >= timers_ms[i] - TIMER_EARLY_MS)
			due_ms = MAX(due_ms, timers_ms[i] + PROGRAM_WATCH_MS);
	return due_ms;
}

/*
 * This is SLOW_EXIT_MS, unless the timeout is so short that the node's state
 * could then not be read before Slurm's timer fires.
 */
int64_t timeline_quiet_span_ms(const struct step_timeouts *timeouts)
{
	const int64_t most_ms = timeouts->timeout_ms - READ_JUST_BEFORE_MS;

	return MAX(MIN(SLOW_EXIT_MS, most_ms), 0);
}

int64_t timeline_look_ms(const struct step_history *history)
{
	return after(stuck_since_ms(history),
		     timeline_quiet_span_ms(&history->timeouts));
}

int64_t timeline_deadline_ms(const struct step_history *history)
{
	return after(stuck_since_ms(history), history->timeouts.timeout_ms);
}

int64_t timeline_reason_ms(const struct step_history *history)
{
	return after(slurms_since_ms(history),
		     history->timeouts.timeout_ms - TIMER_EARLY_MS);
}

int64_t timeline_drain_ms(const struct step_history *history)
{
	/* While slurmstepd lives, Slurm's timer gets the first chance. */
	const int64_t lead_ms = history->stepd_gone_ms ? 0 : DRAIN_LEAD_MS;

	return after(drain_since_ms(history),
		     history->timeouts.timeout_ms + lead_ms);
}

int64_t timeline_abandoned_ms(const struct step_history *history)
{
	const bool is_ending = history->job_over_ms || history->waiting_ms;

	if (!history->stepd_gone_ms || !is_ending)
		return NEVER_MS;
	return MAX(history->stepd_gone_ms + SETTLE_MS,
		   timeline_look_ms(history));
}
