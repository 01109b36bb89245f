/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Freezing a step, for "scontrol suspend" or for a kill. */
#ifndef CGROUP2X_CGROUP_FREEZER_H
#define CGROUP2X_CGROUP_FREEZER_H

#include "common/cgroup/stepcg.h"

/* Freeze or thaw one of the step's cgroups. */
int freezer_set(const struct stepcg *cg, int dir_fd, bool frozen);

int stepcg_suspend(const struct stepcg *cg, bool suspend);
bool stepcg_is_suspended(const struct stepcg *cg);

/* Let a step die that has been sent SIGKILL. */
int stepcg_thaw_after_kill(const struct stepcg *cg);

#endif
