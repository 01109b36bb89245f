/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Doing for one step what policy/ending.h says is due. */
#ifndef CGROUP2X_JANITOR_REVIEW_H
#define CGROUP2X_JANITOR_REVIEW_H

#include "janitor/steps/tracked_step.h"

enum review_result {
	REVIEW_KEEP,
	REVIEW_INHERITS, /* and its cgroup has survivors of an earlier run */
	REVIEW_REPLACED, /* keep it, but a later run has its path */
	REVIEW_DONE,
};

/* Sets when the step is next due. */
enum review_result review_step(struct tracked_step *step,
			       const struct context *context);

/* For the survivors that a current step has inherited; NULL without memory. */
struct tracked_step *review_earlier_run(const struct tracked_step *current);

#endif
