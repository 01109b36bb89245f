/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_TASK_OOM_THRESHOLDS_H
#define CGROUP2X_TASK_OOM_THRESHOLDS_H

/* On a serial console, the kernel's report delays its kill by seconds. */
#define SHORTAGE_LIFE_MS 10000

/* The kernel log, and a victim's exit, lag behind the counter by less. */
#define VICTIM_WAIT_MS 200

/* After this, a log record that no other step can claim is taken for ours. */
#define VICTIM_DOUBT_MS 20

/* Log records further apart are not of one reading of the counter. */
#define VICTIM_SAME_TIME_MS 1000

/* So many victims of one reading are weighed against each other. */
#define VICTIMS_AT_ONCE 16

#endif
