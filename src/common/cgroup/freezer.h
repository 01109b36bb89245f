/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Freezing a step, for "scontrol suspend" or for a storm's pause; neither may
 * undo the other. On v2 a pause has the freezers of the task_* cgroups. On v1
 * the two share the step's, and notes say who wants it frozen.
 */
#ifndef CGROUP2X_CGROUP_FREEZER_H
#define CGROUP2X_CGROUP_FREEZER_H

#include "common/cgroup/stepcg.h"

int stepcg_suspend(const struct stepcg *cg, bool suspend);
bool stepcg_is_suspended(const struct stepcg *cg);

/* -EOPNOTSUPP for a step that cannot be paused. */
int stepcg_pause(const struct stepcg *cg, bool pause);
bool stepcg_can_pause(const struct stepcg *cg);
bool stepcg_is_paused(const struct stepcg *cg);

/* For a kill: hold the step still, and afterwards let it die. */
int stepcg_freeze_for_kill(const struct stepcg *cg);
int stepcg_thaw_after_kill(const struct stepcg *cg);

#endif
