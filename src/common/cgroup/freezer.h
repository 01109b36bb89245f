/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Freezing and thawing a step, for "scontrol suspend" or around a kill. */
#ifndef CGROUP2X_CGROUP_FREEZER_H
#define CGROUP2X_CGROUP_FREEZER_H

#include "common/cgroup/stepcg.h"

/*
 * Freeze or thaw the cgroup at dir_fd, which must be one of the step's. This
 * does not wait for its processes to stop.
 */
int freezer_set(const struct stepcg *cg, int dir_fd, bool frozen);

/* Freeze or thaw the tasks. slurmstepd and its helpers run on. */
int stepcg_suspend(const struct stepcg *cg, bool suspend);

/* Whether the tasks are frozen or freezing. False if that cannot be read. */
bool stepcg_is_suspended(const struct stepcg *cg);

/*
 * Thaw the tasks after SIGKILL, so that they can die. A cgroup that has gone is
 * no error.
 */
int stepcg_thaw_after_kill(const struct stepcg *cg);

#endif
