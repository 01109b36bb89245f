/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers for reading processes through /proc. */
#ifndef CGROUP2X_PROC_THRESHOLDS_H
#define CGROUP2X_PROC_THRESHOLDS_H

/*
 * How long slurmstepd watches a blocked thread of its own at the end of a step.
 * If the thread has not run by then, slurmstepd counts as stuck, and leaves its
 * cgroups for the janitor to find.
 */
#define SELF_LOOK_MS 100

/*
 * The unit of a start time in /proc. A process may have started up to this much
 * later than its start time says.
 */
#define PROC_TICK_MS 10

#endif
