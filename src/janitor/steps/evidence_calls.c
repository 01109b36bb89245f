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

static void deliver_answer(struct evidence_call *slot)
{
	stuck_report_take_answer(slot->step, slot->look);
	slot->step->due_ms = 0;
	free_slot(slot);
}

static void collect_call(struct evidence_call *slot,
			 const struct context *context)
{
	if (forked_call_collect(&slot->call, context, slot->look) !=
	    -EINPROGRESS) {
		deliver_answer(slot);
	} else if (clock_now_ms() >= slot->until_ms) {
		forked_call_cut_short(&slot->call, context, slot->look);
		deliver_answer(slot);
	}
}

/* A step with no evidence at all comes first, and then the nearest deadline. */
static bool is_more_urgent(const struct tracked_step *one,
			   const struct tracked_step *other)
{
	const bool one_has_evidence = one->report.evidence != NULL;
	const bool other_has_evidence = other->report.evidence != NULL;

	if (one_has_evidence != other_has_evidence)
		return !one_has_evidence;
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

static void start_call(struct evidence_call *slot, struct tracked_step *step,
		       const struct context *context)
{
	struct evidence_look *look = step->report.request;
	int (*work)(void *data) = evidence_read;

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
	if (child_has_many_stuck(evidence_read))
		work = evidence_read_states;
	if (forked_call_start(&slot->call, context, work, look,
			      evidence_look_size(look)) < 0)
		deliver_answer(slot);
}

int64_t evidence_calls_run_due(struct evidence_calls *calls,
			       const struct tracked_steps *steps,
			       const struct context *context)
{
	int64_t due_ms = NEVER_MS;
	bool may_have_requests = true;

	for (size_t i = 0; i < EVIDENCE_CALLS; i++) {
		struct evidence_call *slot = &calls->slots[i];

		if (slot->step)
			collect_call(slot, context);
		if (!slot->step && may_have_requests) {
			struct tracked_step *step = find_next(steps);

			may_have_requests = step != NULL;
			if (step)
				start_call(slot, step, context);
		}
		if (slot->step)
			due_ms = MIN(due_ms, slot->until_ms);
	}
	return due_ms;
}
