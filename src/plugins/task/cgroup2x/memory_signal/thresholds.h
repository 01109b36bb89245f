/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of CGROUP2X_MEMORY_SIGNAL. */
#ifndef CGROUP2X_TASK_MEMORY_SIGNAL_THRESHOLDS_H
#define CGROUP2X_TASK_MEMORY_SIGNAL_THRESHOLDS_H

/*
 * A step that wants the signal has its memory read this often. A leak of 400
 * MiB a second then passes the threshold by about 100 MiB before it is seen.
 */
#define MEMORY_SIGNAL_POLL_MS 250

#endif
