/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The thrash detector at work. */
#ifndef CGROUP2X_TASK_MONITOR_THRASHING_H
#define CGROUP2X_TASK_MONITOR_THRASHING_H

#include "common/policy/thrash.h"
#include "plugins/task/cgroup2x/monitor/watch.h"

/* Start from {0}. */
struct thrashing {
	struct thrash detector;
	bool told;
};

/* Call while the step is short of memory; it takes a sample when one is due. */
void thrashing_check(struct thrashing *thrashing, struct watch *watch);

#endif
