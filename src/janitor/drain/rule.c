/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to write to a node's state, given what it shows and what is stuck. */
#include "janitor/drain/rule.h"

#include <string.h>

#include "common/util/text.h"
#include "janitor/drain/thresholds.h"

/*
 * Slurm's timer writes "Kill task failed", or "Job step not running" if the
 * step's launch hangs. From Slurm 25.05 it adds " (JobId=17 StepId=0)" to both.
 * Our reasons begin with "Kill task failed" too, so the rest must be checked.
 */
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

/*
 * The node is to get a reason. A foreign reason that it had comes first, since
 * that may be about a fault which outlasts the stuck step. Otherwise the given
 * reason becomes ours.
 */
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

/*
 * The node shows neither our drain nor Slurm's. Any earlier drain of ours has
 * been lifted or taken over by somebody else, so forget it. Remember instead
 * what the node shows: either that it is in service, or its foreign reason.
 */
static void restart_history(struct drain_history *history,
			    const struct drain_view *view)
{
	bool is_undrained = !view->drained && !view->failing;
	/*
	 * The controller sets a silent node down with this reason, and can
	 * return it to service by itself. The reason is not worth putting back,
	 * so such a node counts as being in service.
	 */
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

/*
 * The node shows Slurm's drain, which has overwritten the reason that the node
 * had. The history knows that reason only if nobody changed it between the last
 * view and the drain. The longer that gap, the less of the history is trusted.
 */
static void forget_if_stale(struct drain_history *history,
			    const struct drain_view *view, int64_t wall_ms)
{
	int64_t drained_ms = wall_ms - view->reason_age_ms;

	/* Trust nothing after a long gap, or if the clock has been set back. */
	if (history->seen_ms > wall_ms ||
	    history->seen_ms < drained_ms - FOREIGN_LIFE_MS)
		*history = (struct drain_history){ 0 };
	/*
	 * After a shorter gap, a foreign reason is still put back. But the node
	 * is not resumed, since that could lift a drain which we never saw.
	 */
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

	/* Case 1: the node shows Slurm's drain. */
	if (by_slurm) {
		/* Wait, since the next timer would overwrite our reason. */
		if (need->in_burst)
			return DRAIN_NOTHING;
		/* Replace Slurm's reason with ours, or with the foreign one. */
		if (need->reason)
			return choose_reason(history, view, need->reason);
		/*
		 * No step that we know of explains this drain. Leave it alone,
		 * and forget the history so that it is never lifted.
		 */
		*history = (struct drain_history){ .seen_ms = wall_ms };
		return DRAIN_NOTHING;
	}

	/* Case 2: the node shows our drain. */
	if (view->drained && is_ours(history, view->reason)) {
		/*
		 * The cause has gone. Resume the node if the site wants that,
		 * if no foreign drain can be hidden under ours, and if nothing
		 * else keeps the node out of service.
		 */
		if (!need->stuck) {
			const bool may_resume = need->auto_resume &&
						history->was_in_service &&
						!view->held;

			return may_resume ? DRAIN_UNDRAIN : DRAIN_NOTHING;
		}
		/*
		 * Something is still stuck. Write the reason again if it has
		 * changed, as it does when the step that it names has exited
		 * and another is left. Leave a failing node alone, because a
		 * drain would clear its FAIL flag.
		 */
		if (need->reason && strcmp(need->reason, view->reason) != 0 &&
		    !view->failing)
			return choose_reason(history, view, need->reason);
		return DRAIN_NOTHING;
	}

	/* Case 3: the node is in service, or somebody else has taken it out. */
	restart_history(history, view);
	/*
	 * Drain it in Slurm's place, unless it is drained or failing already. A
	 * node that is only down does get the drain, since it could otherwise
	 * return to service with the step still stuck.
	 */
	if (need->must_drain && !view->drained && !view->failing)
		return choose_reason(history, view, need->reason);
	return DRAIN_NOTHING;
}

bool drain_is_resumable(const struct drain_history *history)
{
	return history->was_in_service && *history->ours;
}
