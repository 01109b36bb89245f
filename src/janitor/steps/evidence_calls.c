/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Collecting evidence for stuck steps, a few at a time. */
#include "janitor/steps/evidence_calls.h"

#include "common/util/clock.h"
#include "janitor/steps/stuck_report.h"
#include "janitor/steps/timeline.h"

static void free_slot(struct evidence_call *slot)
{
	free(slot->look);
	*slot = (struct evidence_call){ 0 };
}

void evidence_calls_forget(struct evidence_calls *calls,
			   const struct tracked_step *step,
			   const struct context *context)
{
	for (size_t i = 0; i < EVIDENCE_CALLS; i++) {
		struct evidence_call *slot = &calls->slots[i];

		if (slot->step != step)
			continue;
		forked_call_cut_short(&slot->call, context, slot->look);
		free_slot(slot);
	}
}

static void deliver(struct evidence_call *slot)
{
	stuck_report_take_answer(slot->step, slot->look);
	slot->step->due_ms = 0;
	free_slot(slot);
}

static void collect(struct evidence_call *slot, const struct context *context)
{
	if (forked_call_collect(&slot->call, context, slot->look) !=
	    -EINPROGRESS) {
		deliver(slot);
	} else if (clock_now_ms() >= slot->until_ms) {
		forked_call_cut_short(&slot->call, context, slot->look);
		deliver(slot);
	}
}

/* A step with no evidence at all comes first, and then the nearest deadline. */
static bool is_more_urgent(const struct tracked_step *one,
			   const struct tracked_step *other)
{
	if (!one->report.evidence != !other->report.evidence)
		return !one->report.evidence;
	return timeline_deadline_ms(&one->facts.history) <
	       timeline_deadline_ms(&other->facts.history);
}

static struct tracked_step *find_next(const struct tracked_steps *steps)
{
	struct tracked_step *next = NULL;
	struct tracked_step *step;

	TAILQ_FOREACH (step, steps, link)
		if (step->report.request &&
		    (!next || is_more_urgent(step, next)))
			next = step;
	return next;
}

static void start(struct evidence_call *slot, struct tracked_step *step,
		  const struct context *context)
{
	struct evidence_look *look = step->report.request;

	step->report.request = NULL;
	*slot = (struct evidence_call){
		.step = step,
		.look = look,
		.until_ms = clock_now_ms() + evidence_look_limit_ms(look),
	};
	/*
	 * If many earlier children are stuck, read only what cannot block. If
	 * no child can be started, the step gets an empty answer.
	 */
	if (forked_call_start(&slot->call, context,
			      child_has_many_stuck(evidence_read) ?
				      evidence_read_states :
				      evidence_read,
			      look, evidence_look_size(look)) < 0)
		deliver(slot);
}

int64_t evidence_calls_run_due(struct evidence_calls *calls,
			       const struct tracked_steps *steps,
			       const struct context *context)
{
	int64_t due_ms = NEVER_MS;
	bool may_be_wanted = true;

	for (size_t i = 0; i < EVIDENCE_CALLS; i++) {
		struct evidence_call *slot = &calls->slots[i];

		if (slot->step)
			collect(slot, context);
		if (!slot->step && may_be_wanted) {
			struct tracked_step *step = find_next(steps);

			may_be_wanted = step != NULL;
			if (step)
				start(slot, step, context);
		}
		if (slot->step)
			due_ms = MIN(due_ms, slot->until_ms);
	}
	return due_ms;
}
