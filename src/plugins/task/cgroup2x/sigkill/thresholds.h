/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of the report of an unexplained SIGKILL. */
#ifndef CGROUP2X_TASK_SIGKILL_THRESHOLDS_H
#define CGROUP2X_TASK_SIGKILL_THRESHOLDS_H

/*
 * A task's CPU time counts as equal to a limit if it is within this. The kernel
 * checks RLIMIT_CPU against a count of ticks, but reports the time from a more
 * exact count, so the two differ a little.
 */
#define CPU_LIMIT_SLACK_MS 80

#endif
