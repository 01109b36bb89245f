/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that the plugins do in slurmd: start the janitor, pass its lines on to
 * the log, and start it again if it dies.
 */
#ifndef CGROUP2X_SLURM_JANITOR_START_H
#define CGROUP2X_SLURM_JANITOR_START_H

#include "common/cgroup/features.h"
#include "common/settings/node_config.h"

/*
 * Read the configuration, and log which of the features from first up to end
 * are missing. NULL if the settings are bad.
 */
const struct node_config *janitor_prepare(enum feature first, enum feature end);

/* The janitor is started in the background, and nothing waits for it. */
void janitor_start(void);
void janitor_stop(void);

#endif
