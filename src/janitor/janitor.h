/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The janitor, which does what a slurmstepd cannot do when it is dead, starved
 * or stuck. It explains what resists SIGKILL, kills and removes what an ended
 * job has left, and looks after the node's drain. doc/internals/janitor.md says
 * how. Beside another proctrack plugin, it only releases what storms hold and
 * runs EventProgram.
 *
 * It has one thread and one loop. The caller sleeps until janitor_fd() is
 * readable or the time from janitor_run_due() has come, and then calls
 * janitor_run_due() again.
 */
#ifndef CGROUP2X_JANITOR_JANITOR_H
#define CGROUP2X_JANITOR_JANITOR_H

#include "common/report/reporter.h"
#include "common/settings/node_config.h"

struct janitor;

/* The janitor copies config. On failure, this returns NULL and sets errno. */
struct janitor *janitor_create(const struct node_config *config,
			       struct reporter *reporter);

/* Accepts NULL. */
void janitor_destroy(struct janitor *janitor);

/* A descriptor that is readable when janitor_run_due() has something to do. */
int janitor_fd(const struct janitor *janitor);

/*
 * Do what is due, or a part of it if there is much. Returns the time at which
 * more is due, which may have come already, or NEVER_MS if only an event can
 * bring more work.
 */
int64_t janitor_run_due(struct janitor *janitor);

#endif
