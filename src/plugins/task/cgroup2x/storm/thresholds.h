/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tuned numbers of the storm limiter. limiter.h defines the words, and
 * doc/internals/storms.md has the measurements.
 */
#ifndef CGROUP2X_TASK_STORM_THRESHOLDS_H
#define CGROUP2X_TASK_STORM_THRESHOLDS_H

#include <stdint.h>

#include "plugins/task/cgroup2x/monitor/thresholds.h"

/*
 * A kill is taken to have happened at most this long before the monitor saw it.
 * The monitor's longest delay is its wait for headroom.
 */
#define KILL_UNSEEN_MS HEADROOM_WAIT_MS

/*
 * The first gap between the attempts of a retry loop. It is short, so that a
 * loop which soon succeeds loses little. Each later gap is twice the last.
 */
#define STORM_GAP_FIRST_MS 1000

/* This is the longest gap. It allows about ten attempts in five minutes. */
#define STORM_GAP_CAP_MS 32000

/*
 * The longest gap under backoff in a step with a terminal. A person would take
 * a longer wait for a hang.
 */
#define STORM_TERMINAL_GAP_MS 2000

/*
 * The watch for retry loops begins at this many rounds within the window, or at
 * OomStormRounds if that is less. A single OOM kill is common, and is no reason
 * to follow a step's processes.
 */
#define ROUNDS_BEFORE_WATCH 2

/*
 * An attempt that runs for this long ends its retry loop. Kills that far apart
 * need no slowing.
 */
#define ATTEMPT_LONG_MS 10000

/*
 * Another command that ends sooner than this is no sign of progress. It is a
 * tool such as date, which a retry loop may run between its attempts.
 */
#define CHILD_TRIVIAL_MS 100

/*
 * After this many doubts, a parent is frozen so that the exit status of its
 * next attempt can be read. One doubt alone does not suggest a loop. The number
 * doubles each time that a status disproves the doubts.
 */
#define DOUBTS_BEFORE_FREEZE 2

/*
 * A proved loop gets a gap after at most this many victims in a row whose
 * command could not be read. The script may have gone on to other inputs.
 */
#define UNREAD_GAPS_MAX 2

/*
 * A parent is forgotten if it has had no attempt with a kill for this long.
 * That allows for the longest gap and the longest attempt.
 */
#define LOOP_LIFE_MS (STORM_GAP_CAP_MS + ATTEMPT_LONG_MS)

/*
 * Under escalate, work is the CPU time outside the kernel, less the time inside
 * it divided by this. The deduction keeps a storm's own filling of memory from
 * passing for work, however large its limit is.
 */
#define STORM_KERNEL_SHARE 4

/*
 * This much work pays for a round, which then counts towards ending the step
 * only if a retry loop keeps failing. A pool whose workers die at their start
 * does less than half of this between kills, and a farm of real tasks several
 * times as much.
 */
#define STORM_ROUND_PRICE_US UINT64_C(1000000)

/*
 * Unspent work is saved up to this much. That pays for a run of bad inputs, but
 * gives a storm only a small head start after hours of work.
 */
#define STORM_SAVINGS_MAX_US (32 * STORM_ROUND_PRICE_US)

/*
 * During a watch on a node that can hold, a storm is reported as "not being
 * slowed" only once the step has had this many rounds. If there is a retry
 * loop, it has begun to show by then.
 */
#define STORM_UNHELD_ROUNDS 8

/*
 * While a loop is being proved, that report is put off for up to this many
 * rounds of the storm. The bound keeps a proof that never ends from hiding it.
 */
#define STORM_PROVING_ROUNDS 30

/*
 * The usual interval between scans. It is a quarter of CHILD_TRIVIAL_MS, so a
 * child that lives long enough to be a sign of progress is seen as a rule.
 */
#define RETRY_SCAN_MS 25

/*
 * The interval just after a kill or an exit, when a retry is most likely. An
 * attempt can be over within a few milliseconds.
 */
#define RETRY_SCAN_MIN_MS 1

/*
 * If a scan takes more CPU time than this, the interval grows in proportion.
 * That bounds the cost of the watch in a step with many processes.
 */
#define RETRY_SCAN_COST_US 1000

/*
 * After a scan the monitor rests for this many times the scan's CPU time, even
 * if children exit meanwhile. Scans then take about a quarter of a CPU at most.
 */
#define RETRY_SCAN_REST 3

/*
 * Under throttle, a scan looks up the parents of this many new processes, those
 * with the highest pids. Each costs a read of /proc.
 */
#define THROTTLE_PARENTS_MAX 16

/*
 * A thread is let go if it has not come to rest this long after its move to the
 * frozen cgroup. A thread that was in its wait needs only to be scheduled.
 */
#define FREEZE_WAIT_MS 100

/*
 * A parent is let go if the monitor has not renewed its hold for this long, as
 * when the monitor is blocked. That is longer than the monitor's waits for
 * headroom and for a victim together.
 */
#define HOLD_LEASE_MS 1500

/*
 * While something is held, it is checked at least this often. A signal, or the
 * exit of another child, then ends the hold well within a second. At the job's
 * memory limit, a check can come up to HEADROOM_WAIT_MS later.
 */
#define HOLD_POLL_MS 250

/*
 * Only this many held processes are checked for pending signals. Each check
 * reads /proc, and more of them would cost too much.
 */
#define HOLD_POLLED_MAX 128

/*
 * On v1 nothing tells of a resume, so a suspended step that has had a round is
 * checked this often. The time of the resume matters only for OomStormWindow,
 * which is given in seconds.
 */
#define SUSPENDED_POLL_MS 1000

#endif
