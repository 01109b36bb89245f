/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Removing a step's cgroups. No process is ever moved to make that work. */
#ifndef CGROUP2X_CGROUP_REMOVE_H
#define CGROUP2X_CGROUP_REMOVE_H

#include "common/cgroup/step.h"

/*
 * Remove what lies below the step's own directories, so that Slurm, which
 * knows only the cgroups that it made, can remove the rest.
 */
int stepcg_prune(const struct stepcg *cg);

/*
 * Remove the step from every tree, and its job if no other step is left.
 * -EBUSY while it has processes; -EAGAIN if Slurm's lock is taken.
 */
int stepcg_remove(const struct stepcg *cg);

/* Remove the job at path if it has no steps. */
int job_remove_if_empty(enum hierarchy hierarchy, const char *mount,
			const char *path);

#endif
