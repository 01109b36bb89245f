/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_TASK_MEMORY_SIGNAL_THRESHOLDS_H
#define CGROUP2X_TASK_MEMORY_SIGNAL_THRESHOLDS_H

/* A leak of 400 MiB a second then overshoots its threshold by 100 MiB. */
#define MEMORY_SIGNAL_POLL_MS 250

#endif
