/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tuned numbers of the thrash detector. doc/internals/thrashing.md has the
 * measurements that they come from.
 */
#ifndef CGROUP2X_TASK_THRASH_THRESHOLDS_H
#define CGROUP2X_TASK_THRASH_THRESHOLDS_H

#include <stdint.h>

/*
 * The time between samples. The kernel adds up a cgroup's statistics this
 * often, so closer samples would show nothing new.
 */
#define THRASH_SAMPLE_MS 2000

/*
 * A longer gap between two samples resets the score, because nobody knows when
 * in that time the faults happened. The exception is a step that was throttled
 * throughout.
 */
#define THRASH_GAP_MS (INT64_C(5) * THRASH_SAMPLE_MS)

/*
 * A thrashing step has at least this many major faults a second. It is a third
 * of the rate on the slowest disk that was measured.
 */
#define THRASH_FAULTS_PER_SECOND 50

/*
 * A thrashing step uses at most this much CPU time outside the kernel for each
 * fault. The thrashing steps that were measured used 15 microseconds at most,
 * and the others over 3,000.
 */
#define THRASH_WORK_PER_FAULT_US 1000

/*
 * Where there is PSI, a thrashing step must also be stalled. This share of the
 * time is always enough for that. It is half of the least that a thrashing step
 * showed on Linux 6.12.
 */
#define THRASH_STALL_PERCENT 10

/*
 * A stall from this share on is enough if the step computes for no longer than
 * it stalls. It is half of the least that was measured on Linux 7.3.
 */
#define THRASH_SMALL_STALL_PERCENT 4

/*
 * Time without thrashing comes off the score this many times over. A step that
 * works for a third of its time therefore never builds up a score.
 */
#define THRASH_LULL_WEIGHT 2

#endif
