/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * OomStormAction=throttle, which keeps a step to OomStormRounds rounds within
 * OomStormWindow. While the step is over that rate, every new process is held,
 * whatever its command, unless holder_add_process() refuses it.
 *
 * A retry can be killed before a scan has frozen it. So its parent is held too,
 * if that parent is a member and is only waiting. The parent lives as long as
 * the loop does, and a scan cannot miss it.
 */
#ifndef CGROUP2X_TASK_STORM_THROTTLE_H
#define CGROUP2X_TASK_STORM_THROTTLE_H

#include "plugins/task/cgroup2x/storm/holder.h"

/* Start from {0}. */
struct throttle {
	int64_t until_ms; /* the step is over its rate until then */
	pid_t last_parent; /* the last member seen to have a new child, or 0 */
};

/*
 * If the step is over its rate, hold its new processes and their waiting
 * parents until throttle->until_ms. A process is new if it is not in members.
 * This can block.
 */
void throttle_scan(struct throttle *throttle, const struct step *step,
		   struct holder *holder, const struct pidlist *members);

#endif
