/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the plugins do in slurmd. A thread starts the janitor, copies its lines
 * to slurmd's log, and starts it again if it dies. janitor_protocol.h says what
 * passes between the two.
 */
#ifndef CGROUP2X_SLURM_JANITOR_START_H
#define CGROUP2X_SLURM_JANITOR_START_H

#include "common/cgroup/features.h"
#include "common/settings/node_config.h"

/*
 * Read the configuration. Log which features the node lacks, of those from
 * first up to but not including end. Their marks of a missing privilege are
 * made anew. Returns the configuration, or NULL if cgroup2x's settings are bad.
 */
const struct node_config *janitor_prepare(enum feature first, enum feature end);

/*
 * Have the janitor started in the background, and return at once. Call
 * janitor_prepare() first. A failure is logged, and does not stop slurmd.
 */
void janitor_start(void);

/*
 * Kill the janitor, and wait at most JANITOR_STOP_WAIT_MS for it to go. This
 * does nothing if the plugin has not started one.
 */
void janitor_stop(void);

#endif
