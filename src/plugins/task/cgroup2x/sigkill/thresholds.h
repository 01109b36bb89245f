/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_TASK_SIGKILL_THRESHOLDS_H
#define CGROUP2X_TASK_SIGKILL_THRESHOLDS_H

/* The kernel checks RLIMIT_CPU by ticks, and reports time by another count. */
#define CPU_LIMIT_SLACK_MS 80

#endif
