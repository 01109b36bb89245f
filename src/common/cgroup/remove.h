/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Removing the cgroups of steps and jobs. No process is ever moved out of its
 * job's cgroups to allow a removal, since that would hide a survivor.
 */
#ifndef CGROUP2X_CGROUP_REMOVE_H
#define CGROUP2X_CGROUP_REMOVE_H

#include "common/cgroup/stepcg.h"

/*
 * Prepare for Slurm's removal of a step. Slurm removes only the cgroups that it
 * knows of, and fails if there are others. This removes everything below step_X
 * except, on v2, "user" and "slurm" themselves.
 *
 * Returns -ENOTEMPTY, and removes nothing, while a task or a task epilog is
 * left. It may sleep: see REMOVE_RETRIES.
 */
int stepcg_prune(const struct stepcg *cg);

/*
 * Remove all of the step's cgroups, in every controller's tree. Returns -EBUSY
 * while the step has any process. On success this also tries job_clean_up(),
 * and ignores its result.
 */
int stepcg_remove(const struct stepcg *cg);

/*
 * Remove the cgroups of the job at path, which starts at the mount point. If
 * the job still has a step, this does nothing and returns 0. After an error,
 * such as -EAGAIN while Slurm's lock on the tree is taken, try again later.
 *
 * On v1, helpers of the job's slurmstepds may still be in the job's freezer
 * cgroup. That cgroup then stays, and they are moved to a new step in it, named
 * "helpers". The janitor ends that step like any other.
 */
int job_clean_up(enum hierarchy hierarchy, const char *mount, const char *path);

#endif
