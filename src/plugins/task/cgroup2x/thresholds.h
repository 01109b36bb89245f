/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_TASK_THRESHOLDS_H
#define CGROUP2X_TASK_THRESHOLDS_H

/* A policy's SIGKILL spares a core dump, so it is repeated this often. */
#define KILL_REPEAT_MS 10000

/* A signal that goes through the controller reaches every node in less. */
#define SPREAD_MS 5000

/* A step's first node has this long to reach the controller before the second,
 */
#define CALL_DELAY_FIRST_MS 400

/* and the others take their turns within this. */
#define CALL_DELAY_LAST_MS 1200

#endif
