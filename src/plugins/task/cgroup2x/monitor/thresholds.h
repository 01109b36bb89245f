/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of the monitor: its pace, and its waits for headroom. */
#ifndef CGROUP2X_TASK_MONITOR_THRESHOLDS_H
#define CGROUP2X_TASK_MONITOR_THRESHOLDS_H

#include <stdint.h>

/*
 * slurmstepd waits at most this long for the monitor to catch up or to stop. A
 * monitor that is stuck must not hold up the end of the step.
 */
#define MONITOR_WAIT_MS 1000

/*
 * A step counts as short of memory for this long after its last reclaim,
 * shortage or kill. That is time for three of the thrash detector's samples.
 */
#define SHORT_OF_MEMORY_MS 6000

/*
 * While a step is short of memory, its counters are read at least this often.
 * That is twice for each sample of the thrash detector.
 */
#define SHORTAGE_POLL_MS 1000

/*
 * A kill is expected for this long after a shortage. v1 tells of the shortage
 * up to this long before the kill, and does not tell of the kill itself.
 */
#define KILL_DUE_MS 1000

/*
 * While such a kill is expected, the counter is read this often. That is fast
 * enough to tell the victim from the retry that replaces it.
 */
#define KILL_DUE_POLL_MS 5

/*
 * After this many wake-ups in a row with reclaim and no kill, the step is
 * polled instead. A step that streams files at its limit reclaims without end.
 */
#define RECLAIM_WAKES_MAX 25

/*
 * A step that is polled has its counters read this often. A kill is then still
 * seen within half a second, unless the monitor has to wait for headroom.
 */
#define RECLAIM_POLL_MS 400

/*
 * The job has headroom if it is this far below its limit. That is more than a
 * huge page, which the job can take in a single fault.
 */
#define HEADROOM_BYTES (UINT64_C(4) << 20)

/*
 * The monitor waits at most this long for headroom before a look. That leaves
 * the time to report a kill within a second.
 */
#define HEADROOM_WAIT_MS 600

/*
 * During that wait the headroom is checked at growing intervals, up to this
 * one. A retry loop fills its memory again in a few times this, so a longer
 * interval could miss the moment.
 */
#define HEADROOM_POLL_CAP_MS 8

/*
 * If a retry takes the headroom away during a look, the plugin's threads wait
 * at the allocation gate for this long in all. This and HEADROOM_WAIT_MS
 * together stay below MONITOR_WAIT_MS.
 */
#define HEADROOM_GATE_MS 300

/*
 * A thread at the gate checks this often. The headroom comes back with a
 * victim's exit, which for a small process takes about this long.
 */
#define HEADROOM_GATE_POLL_MS 2

#endif
