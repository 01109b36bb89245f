/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the steps, taken together, mean for the node's state. */
#include "janitor/drain/stuck_steps.h"

#include "common/util/clock.h"
#include "janitor/drain/thresholds.h"

/* Slurm 22.05 sends its drain without waiting for it to arrive. */
static int64_t last_read_ms(const struct tracked_step *step)
{
	return step->history.stepd_gone_ms + READ_AFTER_MS;
}

static void add_timers(struct stuck_steps *stuck_steps,
		       const struct tracked_step *step,
		       struct read_schedule *schedule)
{
	int64_t now_ms = clock_now_ms();
	int64_t timers_ms[ENDING_TIMERS];

	ending_timers_ms(&step->history, timers_ms);
	for (size_t i = 0; i < ENDING_TIMERS; i++) {
		int64_t again_ms =
			schedule_add_timer(schedule, timers_ms[i], now_ms);

		stuck_steps->due_ms = MIN(stuck_steps->due_ms, again_ms);
	}
}

/* What was stuck before a restart counts until a look proves otherwise. */
static bool may_be_stuck(const struct tracked_step *step)
{
	bool was_stuck =
		step->report.recorded || step->role == ROLE_EARLIER_RUN;

	return step->report.resisting || !step->found_ms ||
	       step->lacks_earlier_run || (was_stuck && !step->is_clear);
}

static void add_step(struct stuck_steps *stuck_steps,
		     const struct tracked_step *step,
		     struct read_schedule *schedule)
{
	const struct stuck_report *report = &step->report;
	const bool is_overdue = report->resisting && report->overdue;

	stuck_steps->stuck = stuck_steps->stuck || may_be_stuck(step);
	if (!report->resisting && !*report->reason)
		return;
	stuck_steps->must_drain = stuck_steps->must_drain || step->must_drain;
	add_timers(stuck_steps, step, schedule);
	if (!*report->reason)
		return;
	if (step->history.stepd_gone_ms)
		schedule_want_read(schedule, last_read_ms(step));
	else if (!step->ran_program && step->history.timeouts.has_program)
		stuck_steps->program_ms =
			MAX(stuck_steps->program_ms, step->program_ms);
	/* Steps come oldest first, and the oldest of the most stuck wins. */
	if (!stuck_steps->reason ||
	    (report->resisting && !stuck_steps->reason_is_stuck) ||
	    (is_overdue && !stuck_steps->reason_is_overdue)) {
		stuck_steps->reason = report->reason;
		stuck_steps->source = &step->source;
		stuck_steps->cause = report->cause;
		stuck_steps->overdue_ms =
			report->since_ms + step->history.timeouts.timeout_ms;
		stuck_steps->reason_is_stuck = report->resisting;
		stuck_steps->reason_is_overdue = is_overdue;
	}
}

struct stuck_steps stuck_steps_gather(const struct tracked_steps *steps,
				      struct read_schedule *schedule)
{
	struct stuck_steps stuck_steps = { .due_ms = NEVER_MS };
	const struct tracked_step *step;

	TAILQ_FOREACH (step, steps, link)
		add_step(&stuck_steps, step, schedule);
	return stuck_steps;
}

bool stuck_step_is_settled(const struct tracked_step *step,
			   const struct read_schedule *schedule)
{
	return step->history.stepd_gone_ms &&
	       schedule->read_ms >= last_read_ms(step);
}
