/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Killing and removing a step from outside. Both fail with -EAGAIN if a new
 * run of the job is taking, or has taken, the same cgroup.
 */
#ifndef CGROUP2X_PROCTRACK_JANITOR_SWEEP_H
#define CGROUP2X_PROCTRACK_JANITOR_SWEEP_H

#include "plugins/proctrack/cgroup2x/janitor/dossier.h"

/* Spares slurmstepd, its helpers and whatever is dumping core. */
int sweep_kill(struct dossier *dossier, const struct stepcg *cg,
	       struct office *office);

int sweep_remove(struct dossier *dossier, const struct stepcg *cg,
		 struct office *office);

#endif
