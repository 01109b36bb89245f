/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to write to a node's state, given what it shows and what is stuck. */
#include "janitor/drain/rule.h"

#include <string.h>

#include "common/util/text.h"
#include "janitor/drain/thresholds.h"

/* Slurm's timer has another reason for a launch that hangs. From 25.05 it adds
 * the job and step to both. */
bool drain_is_slurms(const struct drain_view *view)
{
	const char *rest = text_after(view->reason, DRAIN_PREFIX);

	if (!rest)
		rest = text_after(view->reason, HUNG_LAUNCH_PREFIX);
	return view->drained && rest &&
	       (!*rest || text_starts(rest, " (JobId="));
}

static bool is_ours(const struct drain_history *history, const char *reason)
{
	return *reason && (!strcmp(reason, history->ours) ||
			   !strcmp(reason, history->ours_before));
}

static enum drain_move choose_reason(struct drain_history *history,
				     const struct drain_view *view,
				     const char *reason)
{
	if (*history->foreign)
		return DRAIN_WRITE_FOREIGN;
	if (is_ours(history, view->reason))
		text_copy(history->ours_before, DRAIN_REASON_SIZE,
			  view->reason);
	text_copy(history->ours, DRAIN_REASON_SIZE, reason);
	return DRAIN_WRITE_OURS;
}

/* The node shows neither our reason nor Slurm's. */
static void restart_history(struct drain_history *history,
			    const struct drain_view *view)
{
	bool is_undrained = !view->drained && !view->failing;
	/* The controller takes this one back by itself. */
	bool is_not_responding =
		is_undrained && !strcmp(view->reason, "Not responding");

	*history = (struct drain_history){ .seen_ms = history->seen_ms };
	if (is_undrained && (!view->held || is_not_responding)) {
		history->was_in_service = true;
		return;
	}
	text_copy(history->foreign, DRAIN_REASON_SIZE, view->reason);
	history->foreign_failing = view->failing;
}

/* Slurm's drain has replaced whatever the node showed since the last view. */
static void forget_if_stale(struct drain_history *history,
			    const struct drain_view *view, int64_t wall_ms)
{
	int64_t drained_ms = wall_ms - view->reason_age_ms;

	if (history->seen_ms > wall_ms ||
	    history->seen_ms < drained_ms - FOREIGN_LIFE_MS)
		*history = (struct drain_history){ 0 };
	if (history->seen_ms < drained_ms - UNSEEN_MAX_MS)
		history->was_in_service = false;
}

enum drain_move drain_decide(struct drain_history *history,
			     const struct drain_view *view,
			     const struct drain_need *need, int64_t wall_ms)
{
	bool by_slurm = drain_is_slurms(view);

	if (by_slurm)
		forget_if_stale(history, view, wall_ms);
	history->seen_ms = wall_ms;
	if (by_slurm) {
		if (need->in_burst)
			return DRAIN_NOTHING;
		if (need->reason)
			return choose_reason(history, view, need->reason);
		/* Slurm's drain is for a step that we know nothing of. */
		*history = (struct drain_history){ .seen_ms = wall_ms };
		return DRAIN_NOTHING;
	}
	if (view->drained && is_ours(history, view->reason)) {
		if (!need->stuck)
			return need->auto_resume && history->was_in_service &&
					       !view->held ?
				       DRAIN_UNDRAIN :
				       DRAIN_NOTHING;
		if (need->reason && strcmp(need->reason, view->reason) != 0 &&
		    !view->failing)
			return choose_reason(history, view, need->reason);
		return DRAIN_NOTHING;
	}
	restart_history(history, view);
	if (need->must_drain && !view->drained && !view->failing)
		return choose_reason(history, view, need->reason);
	return DRAIN_NOTHING;
}

bool drain_is_resumable(const struct drain_history *history)
{
	return history->was_in_service && *history->ours;
}
