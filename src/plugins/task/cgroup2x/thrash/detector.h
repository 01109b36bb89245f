/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The thrash detector. It samples a step that is short of memory, asks rule.h
 * whether the step is thrashing or throttled, and applies ThrashAction. It runs
 * on the monitor's thread, and acts at most once for a step.
 * doc/internals/thrashing.md has the measurements behind it.
 */
#ifndef CGROUP2X_TASK_THRASH_DETECTOR_H
#define CGROUP2X_TASK_THRASH_DETECTOR_H

#include "plugins/task/cgroup2x/step.h"
#include "plugins/task/cgroup2x/thrash/rule.h"

/* Start from {0}. */
struct thrash_detector {
	struct thrash history;
	bool told; /* true once the detector has acted and reported */
};

/*
 * Take a sample if one is due, and act if the rule says so. Call this at each
 * wake-up while the step is short of memory. On v1 it can block: see
 * activity.h.
 */
void thrash_detector_check(struct thrash_detector *detector, struct step *step);

#endif
