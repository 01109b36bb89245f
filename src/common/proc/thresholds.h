/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_PROC_THRESHOLDS_H
#define CGROUP2X_PROC_THRESHOLDS_H

/* A thread of slurmstepd that has not run in this time keeps its cgroups. */
#define SELF_LOOK_MS 100

/* /proc gives a start time as a whole number of these. */
#define PROC_TICK_MS 10

#endif
