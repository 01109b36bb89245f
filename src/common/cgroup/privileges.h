/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Remembering that slurmd or slurmstepd lacks a privilege.
 *
 * One process can lack a privilege that another has, so a probe by the command
 * would prove nothing. A daemon that lacks one therefore leaves an empty file,
 * a "mark", in SlurmdSpoolDir. The mark also keeps each later slurmstepd from
 * logging the same line.
 */
#ifndef CGROUP2X_CGROUP_PRIVILEGES_H
#define CGROUP2X_CGROUP_PRIVILEGES_H

#include "common/cgroup/features.h"

/* Make the mark. Returns false if it was there already. */
bool privilege_mark_missing(enum feature feature, const char *spool_dir);

/* Remove the mark. slurmd does that when it starts. */
void privilege_forget_missing(enum feature feature, const char *spool_dir);

/* Whether the mark is there. */
bool privilege_is_missing(enum feature feature, const char *spool_dir);

#endif
