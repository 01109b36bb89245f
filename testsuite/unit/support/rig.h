/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A fake step with one process in it, ready for a monitor. */
#ifndef CGROUP2X_UNIT_RIG_H
#define CGROUP2X_UNIT_RIG_H

#include "fake_step.h"
#include "plugins/task/cgroup2x/monitor/monitor.h"
#include "plugins/task/cgroup2x/step.h"

struct rig {
	size_t descriptors;
	struct stepcg *cg;
	struct fake_process *task;
	struct node_config config;
	struct step step;
	struct monitor *monitor; /* for the test to create */
};

/* parameters are settings, as LaunchParameters has them. */
void rig_open(struct rig *rig, const char *parameters);

/*
 * Fails the test if a thread or a descriptor is left. Afterwards "log" and
 * "events" are complete.
 */
void rig_close(struct rig *rig);

#endif
