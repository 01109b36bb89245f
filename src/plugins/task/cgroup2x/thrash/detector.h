/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The thrash detector at work. */
#ifndef CGROUP2X_TASK_THRASH_DETECTOR_H
#define CGROUP2X_TASK_THRASH_DETECTOR_H

#include "plugins/task/cgroup2x/step.h"
#include "plugins/task/cgroup2x/thrash/rule.h"

/* Start from {0}. */
struct thrash_detector {
	struct thrash history;
	bool told;
};

/* Call while the step is short of memory; it takes a sample when one is due. */
void thrash_detector_check(struct thrash_detector *detector, struct step *step);

#endif
