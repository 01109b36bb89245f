/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Removing a step's cgroups. No process is ever moved out of a job's. */
#ifndef CGROUP2X_CGROUP_REMOVE_H
#define CGROUP2X_CGROUP_REMOVE_H

#include "common/cgroup/stepcg.h"

/*
 * Remove what lies below the step's own directories, so that Slurm, which
 * knows only the cgroups that it made, can remove the rest.
 */
int stepcg_prune(const struct stepcg *cg);

/*
 * Remove the step from every tree, which gives -EBUSY while it has processes.
 * Then try to remove its job.
 */
int stepcg_remove(const struct stepcg *cg);

/*
 * Remove the job at path if it has no steps. On v1, helpers that its
 * slurmstepds have left become a step named "helpers" instead. -EAGAIN if
 * Slurm's lock is taken.
 */
int job_clean_up(enum hierarchy hierarchy, const char *mount, const char *path);

#endif
