/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of a step as the janitor sees it. */
#include "janitor/steps/ending.h"

#include "common/cgroup/thresholds.h"
#include "common/util/base.h"
#include "common/util/clock.h"
#include "janitor/drain/thresholds.h"
#include "janitor/steps/thresholds.h"

static int64_t kill_wait_ms(const struct step_history *history)
{
	return MAX(history->timeouts.kill_wait_ms, KILL_WAIT_MIN_MS);
}

/* When slurmd asks slurmstepd to kill, which starts Slurm's timer. */
static int64_t kill_wait_end_ms(const struct step_history *history)
{
	return MAX(history->job_over_ms, history->term_ms) +
	       kill_wait_ms(history);
}

/* A SIGTERM whose KillWait was over before the job was, was not for its end. */
static bool lacks_sigterm(const struct step_history *history)
{
	return !history->killed_ms && !history->waiting_ms &&
	       (!history->term_ms || history->term_ms + kill_wait_ms(history) <
					     history->job_over_ms);
}

/* slurmstepd has ended its step, and only it and its helpers can be left. */
static bool only_stepd_is_left(const struct step_history *history)
{
	return history->emptied && !history->stepd_gone_ms;
}

int64_t ending_since_ms(const struct step_history *history)
{
	if (history->helpers_killed_ms)
		return history->helpers_killed_ms;
	if (only_stepd_is_left(history))
		return history->job_over_ms ? MAX(kill_wait_end_ms(history),
						  history->waiting_ms) :
					      0;
	if (history->killed_ms && history->waiting_ms)
		return MIN(history->killed_ms, history->waiting_ms);
	return MAX(history->killed_ms, history->waiting_ms);
}

int64_t ending_timer_since_ms(const struct step_history *history)
{
	struct step_history to_slurm = *history;

	if (history->first_kill_ms)
		to_slurm.killed_ms =
			MIN(history->first_kill_ms, history->killed_ms);
	return ending_since_ms(&to_slurm);
}

int64_t ending_term_ms(const struct step_history *history)
{
	if (!history->job_over_ms || !lacks_sigterm(history))
		return NEVER_MS;
	/* With no slurmstepd, there is nobody to wait for. */
	return history->stepd_gone_ms ? history->job_over_ms :
					kill_wait_end_ms(history);
}

int64_t ending_kill_ms(const struct step_history *history)
{
	return history->job_over_ms && !lacks_sigterm(history) ?
		       kill_wait_end_ms(history) + KILL_LEAD_MS :
		       NEVER_MS;
}

/* When the step's last timeout began, or NEVER_MS while the job may go on. */
static int64_t timeout_start_ms(const struct step_history *history)
{
	int64_t since_ms = ending_since_ms(history);
	int64_t start_ms = NEVER_MS;

	if (!since_ms || history->helpers_killed_ms)
		return since_ms ? since_ms : NEVER_MS;
	if (history->waiting_ms && !only_stepd_is_left(history))
		start_ms = history->waiting_ms;
	if (history->job_over_ms)
		start_ms =
			MIN(start_ms, MAX(since_ms, kill_wait_end_ms(history)));
	return start_ms;
}

void ending_timers_ms(const struct step_history *history,
		      int64_t timers_ms[ENDING_TIMERS])
{
	const int64_t starts_ms[ENDING_TIMERS] = {
		ending_timer_since_ms(history), history->waiting_ms,
		timeout_start_ms(history)
	};

	for (size_t i = 0; i < ENDING_TIMERS; i++)
		timers_ms[i] =
			history->stepd_gone_ms || !starts_ms[i] ||
					starts_ms[i] == NEVER_MS ?
				NEVER_MS :
				starts_ms[i] + history->timeouts.timeout_ms;
}

int64_t ending_helpers_ms(const struct step_history *history, int64_t now_ms)
{
	int64_t timers_ms[ENDING_TIMERS];
	int64_t due_ms = history->job_over_ms + history->timeouts.timeout_ms;

	if (ending_kill_ms(history) == NEVER_MS ||
	    (history->timeouts.epilog_in_job && !history->stepd_gone_ms))
		return NEVER_MS;
	due_ms = MAX(MAX(due_ms, ending_kill_ms(history)), now_ms);
	/* Once Slurm's timer has fired, a helper may be the site's program. */
	ending_timers_ms(history, timers_ms);
	for (size_t i = 0; history->timeouts.has_program && i < ENDING_TIMERS;
	     i++)
		if (due_ms >= timers_ms[i] - TIMER_EARLY_MS)
			due_ms = MAX(due_ms, timers_ms[i] + PROGRAM_WATCH_MS);
	return due_ms;
}

/* However short the timeout, the node is read before Slurm's timer. */
int64_t ending_slow_ms(const struct step_timeouts *timeouts)
{
	return MAX(
		MIN(SLOW_EXIT_MS, timeouts->timeout_ms - READ_JUST_BEFORE_MS),
		0);
}

int64_t ending_check_ms(const struct step_history *history)
{
	int64_t since_ms = ending_since_ms(history);

	return since_ms ? since_ms + ending_slow_ms(&history->timeouts) :
			  NEVER_MS;
}

int64_t ending_drain_ms(const struct step_history *history)
{
	int64_t start_ms = timeout_start_ms(history);

	if (start_ms == NEVER_MS)
		return NEVER_MS;
	return start_ms + history->timeouts.timeout_ms +
	       (history->stepd_gone_ms ? 0 : DRAIN_LEAD_MS);
}

static int64_t stuck_ms(const struct step_history *history)
{
	int64_t since_ms = ending_since_ms(history);

	return since_ms ? since_ms + history->timeouts.timeout_ms : NEVER_MS;
}

/* From when nobody else will remove the cgroups. */
static int64_t abandoned_ms(const struct step_history *history)
{
	return history->stepd_gone_ms &&
			       (history->job_over_ms || history->waiting_ms) ?
		       MAX(history->stepd_gone_ms + SETTLE_MS,
			   ending_check_ms(history)) :
		       NEVER_MS;
}

enum step_phase ending_phase(const struct step_history *history, int64_t now_ms)
{
	int64_t since_ms = ending_since_ms(history);

	if (history->has_survivors && now_ms >= stuck_ms(history))
		return PHASE_STUCK;
	if (!history->has_survivors && !history->has_helpers &&
	    now_ms >= abandoned_ms(history))
		return PHASE_GONE;
	if (since_ms && now_ms >= since_ms)
		return PHASE_KILLED;
	return history->job_over_ms ? PHASE_ENDING : PHASE_RUNNING;
}

int64_t ending_next_ms(const struct step_history *history, int64_t now_ms)
{
	const bool left = history->has_survivors;
	const int64_t times_ms[] = {
		ending_term_ms(history),
		ending_kill_ms(history),
		ending_helpers_ms(history, now_ms),
		ending_check_ms(history),
		abandoned_ms(history),
		left ? stuck_ms(history) : NEVER_MS,
		left ? ending_drain_ms(history) : NEVER_MS,
	};
	int64_t next_ms = NEVER_MS;

	for (size_t i = 0; i < COUNT_OF(times_ms); i++)
		if (times_ms[i] > now_ms)
			next_ms = MIN(next_ms, times_ms[i]);
	return next_ms;
}
