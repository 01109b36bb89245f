/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Doing for one step what ending.h says is due. */
#ifndef CGROUP2X_JANITOR_STEPS_UPDATE_H
#define CGROUP2X_JANITOR_STEPS_UPDATE_H

#include "janitor/steps/tracked_step.h"

enum update_result {
	STEP_STAYS,
	STEP_INHERITS, /* and its cgroup has survivors of an earlier run */
	STEP_IS_REPLACED, /* keep it, but a later run has its path */
	STEP_IS_DONE,
};

/* Sets when the step is next due. */
enum update_result update_step(struct tracked_step *step,
			       const struct context *context);

/* For the survivors that a current step has inherited; NULL without memory. */
struct tracked_step *
update_make_earlier_run(const struct tracked_step *current);

#endif
