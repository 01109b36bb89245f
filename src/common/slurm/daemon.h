/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemon that we run in, and its configuration, free of Slurm's types. */
#ifndef CGROUP2X_SLURM_DAEMON_H
#define CGROUP2X_SLURM_DAEMON_H

#include "common/cgroup/features.h"
#include "common/leftovers/shared_memory.h"
#include "common/report/reporter.h"
#include "common/settings/node_config.h"
#include "common/settings/settings.h"

/* What Slurm's own files say. */
void daemon_load_config(struct node_config *config);

/*
 * After that, cgroup2x's settings. Bad ones are logged, and make this fail; the
 * site then has the defaults with Enforce=no, which a step can run with.
 */
int daemon_load_settings(struct node_config *config);

/*
 * If slurmd has been reconfigured in place, read again what that can change,
 * and return true. Slurm dates its configuration in whole seconds, so one in
 * the same second as the last goes unnoticed.
 */
bool daemon_reload_config(struct node_config *config);

/* Log that this daemon lacks it; of a privilege, once since slurmd started. */
void daemon_log_missing(const struct node_config *config, enum feature feature);

/* Straight to Slurm's log, which can block. */
void daemon_log(enum report_level level, const char *line);

struct reporter *daemon_outbox(const struct node_config *config);

#endif
