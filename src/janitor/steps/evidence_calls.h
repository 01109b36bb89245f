/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Collecting evidence for stuck steps, a few at a time, each in a forked child.
 * One outage can leave hundreds of steps stuck, and no timer may wait for them.
 */
#ifndef CGROUP2X_JANITOR_STEPS_EVIDENCE_CALLS_H
#define CGROUP2X_JANITOR_STEPS_EVIDENCE_CALLS_H

#include "common/util/thresholds.h"
#include "janitor/forked_call.h"
#include "janitor/steps/tracked_step.h"

/* With more, children that have just finished could pass for stuck ones. */
#define EVIDENCE_CALLS (STUCK_CHILDREN_MAX - 1)

/* Start from {0}. */
struct evidence_calls {
	struct evidence_call {
		struct tracked_step *step; /* NULL while the slot is free */
		struct evidence_look *look;
		struct forked_call call;
		int64_t until_ms; /* when what it has so far must do */
	} slots[EVIDENCE_CALLS];
};

/*
 * Serve the steps whose report wants evidence, and make each due once it has
 * it. Returns when to call this again.
 */
int64_t evidence_calls_run_due(struct evidence_calls *calls,
			       const struct tracked_steps *steps,
			       const struct context *context);

/* Before the step is destroyed. */
void evidence_calls_forget(struct evidence_calls *calls,
			   const struct tracked_step *step,
			   const struct context *context);

#endif
