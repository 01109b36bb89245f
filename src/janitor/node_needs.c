/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the steps, taken together, mean for the node's state. */
#include "janitor/node_needs.h"

#include "common/thresholds.h"
#include "common/util/clock.h"

/* Slurm 22.05 sends its drain without waiting for it to arrive. */
static int64_t last_read_ms(const struct tracked_step *step)
{
	return step->facts.stepd_gone_ms + READ_AFTER_MS;
}

static void add_timers(struct node_needs *needs,
		       const struct tracked_step *step,
		       struct node_reads *reads)
{
	int64_t now_ms = clock_now_ms();
	int64_t timers_ms[ENDING_TIMERS];

	ending_timers_ms(&step->facts, timers_ms);
	for (size_t i = 0; i < ENDING_TIMERS; i++) {
		int64_t again_ms =
			node_reads_add_timer(reads, timers_ms[i], now_ms);

		needs->due_ms = MIN(needs->due_ms, again_ms);
	}
}

static void add_step(struct node_needs *needs, const struct tracked_step *step,
		     struct node_reads *reads)
{
	const struct stuck_report *report = &step->report;

	/* After a restart, a blocked slurmstepd takes two looks to find. */
	if (report->resisting || !step->found_ms ||
	    (report->recorded && step->stepd_thread.tid))
		needs->stuck = true;
	if (!report->resisting && !*report->reason)
		return;
	needs->must_drain = needs->must_drain || step->must_drain;
	add_timers(needs, step, reads);
	if (!*report->reason)
		return;
	if (step->facts.stepd_gone_ms)
		node_reads_want(reads, last_read_ms(step));
	else if (!step->ran_program && step->facts.terms.has_program)
		needs->program_ms = MAX(needs->program_ms, step->program_ms);
	/* Steps come oldest first, and the oldest that is still stuck wins. */
	if (!needs->reason || (report->resisting && !needs->reason_is_stuck)) {
		needs->reason = report->reason;
		needs->source = &step->source;
		needs->cause = report->cause;
		needs->overdue_ms =
			report->since_ms + step->facts.terms.timeout_ms;
		needs->reason_is_stuck = report->resisting;
	}
}

struct node_needs node_needs_gather(const struct tracked_steps *steps,
				    struct node_reads *reads)
{
	struct node_needs needs = { .due_ms = NEVER_MS };
	const struct tracked_step *step;

	TAILQ_FOREACH (step, steps, link)
		add_step(&needs, step, reads);
	return needs;
}

bool node_needs_are_met(const struct tracked_step *step,
			const struct node_reads *reads)
{
	return step->facts.stepd_gone_ms &&
	       reads->read_ms >= last_read_ms(step);
}
