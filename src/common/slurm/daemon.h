/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The configuration and the log of the daemon that has loaded the plugin,
 * slurmd or slurmstepd. This header needs none of Slurm's.
 */
#ifndef CGROUP2X_SLURM_DAEMON_H
#define CGROUP2X_SLURM_DAEMON_H

#include "common/cgroup/features.h"
#include "common/leftovers/shared_memory.h"
#include "common/report/reporter.h"
#include "common/settings/node_config.h"
#include "common/settings/settings.h"

/*
 * Fill in what slurm.conf and cgroup.conf say: all but settings and event_log.
 */
void daemon_load_config(struct node_config *config);

/*
 * Fill in settings and event_log. Call daemon_load_config() first. If a setting
 * is bad, this logs it and fails. config then has the defaults with Enforce=no,
 * so a step can still run.
 */
int daemon_load_settings(struct node_config *config);

/*
 * If slurmd has been reconfigured without a restart, read again what that can
 * change, and return true. Slurm dates its configuration in whole seconds, so a
 * second reconfigure within the same second goes unnoticed. If a setting is now
 * bad, this still returns true, and config has the defaults with Enforce=no.
 */
bool daemon_reload_config(struct node_config *config);

/*
 * Log that a feature is missing, and what is lost by that. A missing privilege
 * is logged only once after each start of slurmd.
 */
void daemon_log_missing(const struct node_config *config, enum feature feature);

/* Write a line straight to Slurm's log. This can block. */
void daemon_log(enum report_level level, const char *line);

/*
 * Make the reporter of a slurmstepd, which queues its output and so never
 * blocks. See report/outbox.h.
 */
struct reporter *daemon_outbox(const struct node_config *config);

#endif
