/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * OomStormAction=throttle, which keeps a step to a rate of kills. While the
 * step is over that rate, every new process is held.
 *
 * A retry can die before it is frozen, so its parent is held too if that is
 * only waiting. The parent is there for the whole loop, and cannot be missed.
 */
#ifndef CGROUP2X_TASK_STORM_THROTTLE_H
#define CGROUP2X_TASK_STORM_THROTTLE_H

#include "plugins/task/cgroup2x/storm/holder.h"

/* Start from {0}. */
struct throttle {
	int64_t until_ms; /* the step is over its rate until then */
	pid_t last_parent; /* of a new process, or 0 */
};

/* The processes that are not in members are new. This can block. */
void throttle_scan(struct throttle *throttle, const struct step *step,
		   struct holder *holder, const struct pidlist *members);

#endif
