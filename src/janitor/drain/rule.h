/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to write to a node's state, given what it shows and what is stuck. */
#ifndef CGROUP2X_JANITOR_DRAIN_RULE_H
#define CGROUP2X_JANITOR_DRAIN_RULE_H

#include <stdbool.h>
#include <stdint.h>

#include "common/janitor_protocol.h"

#define DRAIN_REASON_SIZE 1024

/* The node, as the controller has it. */
struct drain_view {
	bool drained;
	bool failing;
	bool held; /* down, failing, or to be rebooted or powered down */
	int64_t reason_age_ms;
	char reason[DRAIN_REASON_SIZE];
};

/* What is kept between two views, and across restarts. Start from {0}. */
struct drain_history {
	int64_t seen_ms; /* wall clock time of the last view */
	bool was_in_service; /* and no drain since can be another's */
	bool foreign_failing;
	char foreign[DRAIN_REASON_SIZE]; /* somebody else's reason */
	char ours[DRAIN_REASON_SIZE];
	char ours_before[DRAIN_REASON_SIZE]; /* in case an update was lost */
};

struct drain_need {
	const char *reason; /* of a step at or past its deadline, or NULL */
	bool must_drain; /* for such a step, for the first time */
	bool stuck; /* anything on the node still resists SIGKILL */
	bool in_burst; /* Slurm is about to write its reason once more */
	bool auto_resume;
};

enum drain_move {
	DRAIN_NOTHING,
	DRAIN_WRITE_OURS, /* drain, with history->ours */
	DRAIN_WRITE_FOREIGN, /* drain or fail, with history->foreign */
	DRAIN_UNDRAIN,
};

/* Whether the node shows the drain of Slurm's kill timer. */
bool drain_is_slurms(const struct drain_view *view);

/* Updates history, which must be stored before the move is made. */
enum drain_move drain_decide(struct drain_history *history,
			     const struct drain_view *view,
			     const struct drain_need *need, int64_t wall_ms);

/* Whether a drain of ours waits only for the stuck processes to go. */
bool drain_is_resumable(const struct drain_history *history);

#endif
