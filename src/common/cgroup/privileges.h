/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A privilege that one of the daemons has found missing. */
#ifndef CGROUP2X_CGROUP_PRIVILEGES_H
#define CGROUP2X_CGROUP_PRIVILEGES_H

#include "common/cgroup/features.h"

/*
 * A daemon that lacks a privilege leaves an empty file in slurmd's spool
 * folder, for the other daemons and the command. Marking is true for the first
 * to do so.
 */
bool privilege_mark_missing(enum feature feature, const char *spool_dir);
void privilege_forget_missing(enum feature feature, const char *spool_dir);
bool privilege_is_missing(enum feature feature, const char *spool_dir);

#endif
