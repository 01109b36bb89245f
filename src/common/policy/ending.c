/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of a step as the janitor sees it. */
#include "common/policy/ending.h"

#include "common/thresholds.h"
#include "common/util/base.h"
#include "common/util/clock.h"

static int64_t kill_wait_ms(const struct step_facts *facts)
{
	return MAX(facts->terms.kill_wait_ms, KILL_WAIT_MIN_MS);
}

/* When slurmd asks slurmstepd to kill, which starts Slurm's timer. */
static int64_t kill_wait_end_ms(const struct step_facts *facts)
{
	return MAX(facts->job_over_ms, facts->term_ms) + kill_wait_ms(facts);
}

/* A SIGTERM whose KillWait was over before the job was, was not for its end. */
static bool lacks_sigterm(const struct step_facts *facts)
{
	return !facts->killed_ms && !facts->waiting_ms &&
	       (!facts->term_ms ||
		facts->term_ms + kill_wait_ms(facts) < facts->job_over_ms);
}

/* slurmstepd has ended its step, and only it and its helpers can be left. */
static bool only_stepd_is_left(const struct step_facts *facts)
{
	return facts->emptied && !facts->stepd_gone_ms;
}

int64_t ending_since_ms(const struct step_facts *facts)
{
	if (facts->helpers_killed_ms)
		return facts->helpers_killed_ms;
	if (only_stepd_is_left(facts))
		return facts->job_over_ms ?
			       MAX(kill_wait_end_ms(facts), facts->waiting_ms) :
			       0;
	if (facts->killed_ms && facts->waiting_ms)
		return MIN(facts->killed_ms, facts->waiting_ms);
	return MAX(facts->killed_ms, facts->waiting_ms);
}

int64_t ending_term_ms(const struct step_facts *facts)
{
	if (!facts->job_over_ms || !lacks_sigterm(facts))
		return NEVER_MS;
	/* With no slurmstepd, there is nobody to wait for. */
	return facts->stepd_gone_ms ? facts->job_over_ms :
				      kill_wait_end_ms(facts);
}

int64_t ending_kill_ms(const struct step_facts *facts)
{
	return facts->job_over_ms && !lacks_sigterm(facts) ?
		       kill_wait_end_ms(facts) + KILL_LEAD_MS :
		       NEVER_MS;
}

/* When the step's last timeout began, or NEVER_MS while the job may go on. */
static int64_t timeout_start_ms(const struct step_facts *facts)
{
	int64_t since_ms = ending_since_ms(facts);
	int64_t start_ms = NEVER_MS;

	if (!since_ms || facts->helpers_killed_ms)
		return since_ms ? since_ms : NEVER_MS;
	if (facts->waiting_ms && !only_stepd_is_left(facts))
		start_ms = facts->waiting_ms;
	if (facts->job_over_ms)
		start_ms =
			MIN(start_ms, MAX(since_ms, kill_wait_end_ms(facts)));
	return start_ms;
}

void ending_timers_ms(const struct step_facts *facts,
		      int64_t timers_ms[ENDING_TIMERS])
{
	const int64_t starts_ms[ENDING_TIMERS] = { ending_since_ms(facts),
						   facts->waiting_ms,
						   timeout_start_ms(facts) };

	for (size_t i = 0; i < ENDING_TIMERS; i++)
		timers_ms[i] = facts->stepd_gone_ms || !starts_ms[i] ||
					       starts_ms[i] == NEVER_MS ?
				       NEVER_MS :
				       starts_ms[i] + facts->terms.timeout_ms;
}

int64_t ending_helpers_ms(const struct step_facts *facts, int64_t now_ms)
{
	int64_t timers_ms[ENDING_TIMERS];
	int64_t due_ms = facts->job_over_ms + facts->terms.timeout_ms;

	if (ending_kill_ms(facts) == NEVER_MS ||
	    (facts->terms.epilog_in_job && !facts->stepd_gone_ms))
		return NEVER_MS;
	due_ms = MAX(MAX(due_ms, ending_kill_ms(facts)), now_ms);
	/* Once Slurm's timer has fired, a helper may be the site's program. */
	ending_timers_ms(facts, timers_ms);
	for (size_t i = 0; facts->terms.has_program && i < ENDING_TIMERS; i++)
		if (due_ms >= timers_ms[i] - TIMER_EARLY_MS)
			due_ms = MAX(due_ms, timers_ms[i] + PROGRAM_WATCH_MS);
	return due_ms;
}

int64_t ending_look_ms(const struct step_facts *facts)
{
	int64_t since_ms = ending_since_ms(facts);
	/* However short the timeout, the node is read before Slurm's timer. */
	int64_t latest_ms = facts->terms.timeout_ms - READ_JUST_BEFORE_MS;

	return since_ms ? since_ms + MAX(MIN(SLOW_EXIT_MS, latest_ms), 0) :
			  NEVER_MS;
}

int64_t ending_drain_ms(const struct step_facts *facts)
{
	int64_t start_ms = timeout_start_ms(facts);

	if (start_ms == NEVER_MS)
		return NEVER_MS;
	return start_ms + facts->terms.timeout_ms +
	       (facts->stepd_gone_ms ? 0 : DRAIN_LEAD_MS);
}

static int64_t stuck_ms(const struct step_facts *facts)
{
	int64_t since_ms = ending_since_ms(facts);

	return since_ms ? since_ms + facts->terms.timeout_ms : NEVER_MS;
}

/* From when nobody else will remove the cgroups. */
static int64_t abandoned_ms(const struct step_facts *facts)
{
	return facts->stepd_gone_ms &&
			       (facts->job_over_ms || facts->waiting_ms) ?
		       MAX(facts->stepd_gone_ms + SETTLE_MS,
			   ending_look_ms(facts)) :
		       NEVER_MS;
}

enum step_phase ending_phase(const struct step_facts *facts, int64_t now_ms)
{
	int64_t since_ms = ending_since_ms(facts);

	if (facts->has_survivors && now_ms >= stuck_ms(facts))
		return PHASE_STUCK;
	if (!facts->has_survivors && !facts->has_helpers &&
	    now_ms >= abandoned_ms(facts))
		return PHASE_GONE;
	if (since_ms && now_ms >= since_ms)
		return PHASE_KILLED;
	return facts->job_over_ms ? PHASE_ENDING : PHASE_RUNNING;
}

int64_t ending_next_ms(const struct step_facts *facts, int64_t now_ms)
{
	const bool left = facts->has_survivors;
	const int64_t times_ms[] = {
		ending_term_ms(facts),
		ending_kill_ms(facts),
		ending_helpers_ms(facts, now_ms),
		ending_look_ms(facts),
		abandoned_ms(facts),
		left ? stuck_ms(facts) : NEVER_MS,
		left ? ending_drain_ms(facts) : NEVER_MS,
	};
	int64_t next_ms = NEVER_MS;

	for (size_t i = 0; i < COUNT_OF(times_ms); i++)
		if (times_ms[i] > now_ms)
			next_ms = MIN(next_ms, times_ms[i]);
	return next_ms;
}
