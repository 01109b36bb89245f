/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_TASK_MONITOR_THRESHOLDS_H
#define CGROUP2X_TASK_MONITOR_THRESHOLDS_H

#include <stdint.h>

/* slurmstepd waits no longer for the monitor to catch up or to stop. */
#define MONITOR_WAIT_MS 1000

/* A step is short of memory for three thrash samples after a sign of that, */
#define SHORT_OF_MEMORY_MS 6000

/* and is looked at this often meanwhile. */
#define SHORTAGE_POLL_MS 1000

/* v1 tells of a shortage up to this long before the kill, and not again, */
#define KILL_DUE_MS 1000

/* so the counter is polled, fast enough to tell a victim from its retry. */
#define KILL_DUE_POLL_MS 5

/* A step that streams files reclaims without end. After so many wake-ups, */
#define RECLAIM_WAKES_MAX 25

/* it is looked at only this often. */
#define RECLAIM_POLL_MS 400

/* More than a huge page, which the job can take in one fault. */
#define HEADROOM_BYTES (UINT64_C(4) << 20)

/* A wait for that much leaves time to tell of a kill within a second. */
#define HEADROOM_WAIT_MS 600

/* A retry loop fills its memory again in a few times this. */
#define HEADROOM_POLL_CAP_MS 8

/*
 * How long a look then waits if a retry takes that margin away again. The two
 * waits together stay below MONITOR_WAIT_MS.
 */
#define HEADROOM_GATE_MS 300

/* The margin is looked at this often meanwhile. */
#define HEADROOM_GATE_POLL_MS 2

#endif
