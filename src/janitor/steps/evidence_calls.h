/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Collecting evidence for the steps that have asked for it. Reading about a
 * stuck thread can block, so each step's evidence is collected in a child
 * process. One outage can leave hundreds of steps stuck. Only a few children
 * run at a time, and the other steps wait in the order of their urgency.
 */
#ifndef CGROUP2X_JANITOR_STEPS_EVIDENCE_CALLS_H
#define CGROUP2X_JANITOR_STEPS_EVIDENCE_CALLS_H

#include "common/util/thresholds.h"
#include "janitor/forked_call.h"
#include "janitor/steps/tracked_step.h"

/*
 * How many children run at a time. A child counts as stuck from the end of its
 * work until it has exited. With any more, healthy children that finish
 * together could make child_has_many_stuck() true.
 */
#define EVIDENCE_CALLS (STUCK_CHILDREN_MAX - 1)

/* Start from {0}. */
struct evidence_calls {
	struct evidence_call {
		struct tracked_step *step; /* NULL while the slot is free */
		struct evidence_look *look; /* the request, then its answer */
		struct forked_call call;
		/*
		 * At this time the child is killed, and its partial answer is
		 * used.
		 */
		int64_t until_ms;
	} slots[EVIDENCE_CALLS];
};

/*
 * Start children for the steps that have a request, and collect those that are
 * done or out of time. A step that gets its answer is due at once. Returns when
 * to call this again, or NEVER_MS.
 */
int64_t evidence_calls_run_due(struct evidence_calls *calls,
			       const struct tracked_steps *steps,
			       const struct context *context);

/*
 * Kill the step's child, if it has one. Call this before destroying the step.
 */
void evidence_calls_forget(struct evidence_calls *calls,
			   const struct tracked_step *step,
			   const struct context *context);

#endif
