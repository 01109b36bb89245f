/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_TASK_THRASH_THRESHOLDS_H
#define CGROUP2X_TASK_THRASH_THRESHOLDS_H

#include <stdint.h>

/* The kernel adds up a cgroup's statistics this often. */
#define THRASH_SAMPLE_MS 2000

/* After a longer gap between samples, nobody knows when the faults were. */
#define THRASH_GAP_MS (INT64_C(5) * THRASH_SAMPLE_MS)

/* A third of what the slowest disk that was measured gives. */
#define THRASH_FAULTS_PER_SECOND 50

/* Between the most that thrashing steps did, and the least of the others. */
#define THRASH_WORK_PER_FAULT_US 1000

/* Half of the least stall of a thrashing step, on Linux 6.12 and 7.3. */
#define THRASH_STALL_PERCENT 10
#define THRASH_SMALL_STALL_PERCENT 4

/* A lull counts double, so a step that works a third of the time is spared. */
#define THRASH_LULL_WEIGHT 2

#endif
