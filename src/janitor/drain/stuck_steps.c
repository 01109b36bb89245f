/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What all of the node's steps, taken together, mean for the node's state. */
#include "janitor/drain/stuck_steps.h"

#include "common/util/clock.h"
#include "janitor/drain/thresholds.h"
#include "janitor/steps/timeline.h"

/*
 * A read from this time on shows any drain that the step's slurmstepd sent
 * before it exited. Slurm 22.05 does not wait for its drain to arrive.
 */
static int64_t final_read_due_ms(const struct tracked_step *step)
{
	return step->facts.history.stepd_gone_ms + READ_AFTER_MS;
}

static void add_timers(struct stuck_steps *stuck_steps,
		       const struct tracked_step *step,
		       struct read_schedule *schedule)
{
	int64_t now_ms = clock_now_ms();
	int64_t timers_ms[SLURM_TIMERS];

	timeline_slurm_timers_ms(&step->facts.history, timers_ms);
	for (size_t i = 0; i < SLURM_TIMERS; i++) {
		int64_t again_ms =
			schedule_add_timer(schedule, timers_ms[i], now_ms);

		stuck_steps->due_ms = MIN(stuck_steps->due_ms, again_ms);
	}
}

/* While this is true of any step, the node is not resumed. */
static bool may_be_stuck(const struct tracked_step *step)
{
	const struct step_facts *facts = &step->facts;
	const bool was_stuck =
		facts->report.recorded || facts->cgroup == CGROUP_TAKEN_OVER;

	if (step->state == STEP_NEW || life_has_survivors(step->state))
		return true;
	if (step->has_earlier_run && !step->earlier_run_is_tracked)
		return true;
	/*
	 * A step that is on record as unkillable, and an earlier run in a
	 * reused cgroup, count until a look finds nothing.
	 */
	return was_stuck && facts->survivors.finding != FOUND_NOTHING;
}

/* Of several steps, a drain is blamed on the one that ranks highest. */
static int blame_rank(const struct tracked_step *step)
{
	if (!step || !step->facts.report.has_reason)
		return 0;
	if (life_is_unkillable(step->state))
		return 3;
	return life_has_survivors(step->state) ? 2 : 1;
}

static void add_step(struct stuck_steps *stuck_steps,
		     const struct tracked_step *step,
		     struct read_schedule *schedule)
{
	const struct step_history *history = &step->facts.history;
	const struct report_facts *report = &step->facts.report;

	if (may_be_stuck(step))
		stuck_steps->stuck = true;
	if (step->state == STEP_MUST_DRAIN)
		stuck_steps->must_drain = true;
	if (life_has_survivors(step->state) || report->has_reason)
		add_timers(stuck_steps, step, schedule);
	if (!report->has_reason)
		return;
	/*
	 * Unless this janitor ran the program, program_ms is taken for
	 * slurmstepd's, although an earlier janitor may have set it.
	 */
	if (history->stepd_gone_ms)
		schedule_want_read(schedule, final_read_due_ms(step));
	else if (history->timeouts.has_program && !report->ran_program)
		stuck_steps->program_ms =
			MAX(stuck_steps->program_ms, report->program_ms);
}

static void blame(struct stuck_steps *stuck_steps,
		  const struct tracked_step *step)
{
	stuck_steps->reason = step->report.reason;
	stuck_steps->source = &step->source;
	stuck_steps->cause = step->report.cause;
	stuck_steps->overdue_ms =
		step->report.since_ms + step->facts.history.timeouts.timeout_ms;
	stuck_steps->blamed_has_survivors = life_has_survivors(step->state);
}

struct stuck_steps stuck_steps_gather(const struct tracked_steps *steps,
				      struct read_schedule *schedule)
{
	struct stuck_steps stuck_steps = { .due_ms = NEVER_MS };
	const struct tracked_step *blamed = NULL;
	const struct tracked_step *step;

	/* The step that the janitor has tracked for longest wins a tie. */
	TAILQ_FOREACH (step, steps, link) {
		add_step(&stuck_steps, step, schedule);
		if (blame_rank(step) > blame_rank(blamed))
			blamed = step;
	}
	if (blamed)
		blame(&stuck_steps, blamed);
	return stuck_steps;
}

bool stuck_step_is_settled(const struct tracked_step *step,
			   const struct read_schedule *schedule)
{
	if (step->state != STEP_GONE)
		return false;
	if (!step->facts.report.has_reason)
		return true;
	return step->facts.history.stepd_gone_ms &&
	       schedule->explained_ms >= final_read_due_ms(step);
}
