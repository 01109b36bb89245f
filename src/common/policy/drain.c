/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to write to a node's state, given what it shows and what is stuck. */
#include "common/policy/drain.h"

#include <string.h>

#include "common/util/text.h"

/* An older view says nothing of what Slurm's own drain has overwritten. */
#define VIEW_LIFE_MS 60000

/* Slurm adds the job and step from 25.05. */
static bool is_slurms(const char *reason)
{
	const char *rest = text_after(reason, DRAIN_PREFIX);

	return rest && (!*rest || text_starts(rest, " (JobId="));
}

static bool is_ours(const struct drain_memory *memory, const char *reason)
{
	return *reason && (!strcmp(reason, memory->ours) ||
			   !strcmp(reason, memory->ours_before));
}

static enum drain_move write_reason(struct drain_memory *memory,
				    const struct drain_view *view,
				    const char *reason)
{
	if (*memory->foreign)
		return DRAIN_WRITE_FOREIGN;
	if (is_ours(memory, view->reason))
		text_copy(memory->ours_before, DRAIN_REASON_SIZE, view->reason);
	text_copy(memory->ours, DRAIN_REASON_SIZE, reason);
	return DRAIN_WRITE_OURS;
}

/* The node shows neither our reason nor Slurm's. */
static void start_over(struct drain_memory *memory,
		       const struct drain_view *view)
{
	bool in_service = !view->drained && !view->failing;
	/* The controller takes this one back by itself. */
	bool passing = in_service && !strcmp(view->reason, "Not responding");

	*memory = (struct drain_memory){ .seen_ms = memory->seen_ms };
	if (in_service && (!view->held || passing)) {
		memory->was_in_service = true;
		return;
	}
	text_copy(memory->foreign, DRAIN_REASON_SIZE, view->reason);
	memory->foreign_failing = view->failing;
}

enum drain_move drain_decide(struct drain_memory *memory,
			     const struct drain_view *view,
			     const struct drain_need *need, int64_t wall_ms)
{
	bool fresh = memory->seen_ms >= wall_ms - VIEW_LIFE_MS &&
		     memory->seen_ms <= wall_ms + VIEW_LIFE_MS;

	memory->seen_ms = wall_ms;
	if (view->drained && is_slurms(view->reason)) {
		if (!fresh)
			*memory = (struct drain_memory){ .seen_ms = wall_ms };
		if (need->reason)
			return write_reason(memory, view, need->reason);
		/* It is about something that we know nothing of. */
		*memory = (struct drain_memory){ .seen_ms = wall_ms };
		return DRAIN_NOTHING;
	}
	if (view->drained && is_ours(memory, view->reason)) {
		if (!need->stuck)
			return need->auto_resume && memory->was_in_service &&
					       !view->held ?
				       DRAIN_UNDRAIN :
				       DRAIN_NOTHING;
		if (need->reason && strcmp(need->reason, view->reason) != 0 &&
		    !view->failing)
			return write_reason(memory, view, need->reason);
		return DRAIN_NOTHING;
	}
	start_over(memory, view);
	if (need->must_drain && !view->drained && !view->failing)
		return write_reason(memory, view, need->reason);
	return DRAIN_NOTHING;
}

bool drain_is_resumable(const struct drain_memory *memory)
{
	return memory->was_in_service && *memory->ours;
}
