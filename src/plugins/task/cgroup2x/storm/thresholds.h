/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_TASK_STORM_THRESHOLDS_H
#define CGROUP2X_TASK_STORM_THRESHOLDS_H

#include <stdint.h>

#include "plugins/task/cgroup2x/monitor/thresholds.h"

/* The longest that a kill goes unseen: the wait for headroom. */
#define KILL_UNSEEN_MS HEADROOM_WAIT_MS

/* The first gap between a retry loop's attempts. Each later one is doubled. */
#define STORM_GAP_FIRST_MS 1000

/* The longest gap, which allows about ten attempts in five minutes. */
#define STORM_GAP_CAP_MS 32000

/* Somebody at a terminal takes a longer wait for a hang. */
#define STORM_TERMINAL_GAP_MS 2000

/* A single OOM kill is common, and is no reason to watch a step's processes. */
#define ROUNDS_BEFORE_WATCH 2

/* An attempt that runs for this long ends its loop: that rate is slow enough.
 */
#define ATTEMPT_LONG_MS 10000

/* A child that ends sooner is a tool such as date, and no sign of progress. */
#define CHILD_TRIVIAL_MS 100

/* After so many attempts with a kill, a parent is frozen to read a status. */
#define DOUBTS_BEFORE_FREEZE 2

/* A parent that has had no attempt for this long is forgotten. */
#define LOOP_LIFE_MS (STORM_GAP_CAP_MS + ATTEMPT_LONG_MS)

/* Work is CPU time outside the kernel, less one part in this of that inside. */
#define STORM_KERNEL_SHARE 4

/* This much work pays for a round, which then does not count. */
#define STORM_ROUND_PRICE_US UINT64_C(1000000)

/* Enough for a run of bad inputs, and little head start for a retry loop. */
#define STORM_SAVINGS_MAX_US (32 * STORM_ROUND_PRICE_US)

/* A retry loop shows within this many rounds, so only then is a storm told of
 * as not slowed. */
#define STORM_UNHELD_ROUNDS 8

/* The line waits for up to this many rounds while a loop is being proved. */
#define STORM_PROVING_ROUNDS 30

/* A watched step's processes are listed this often. */
#define RETRY_SCAN_MS 25

/* They are listed this often just after a kill, when a retry is most likely. */
#define RETRY_SCAN_MIN_MS 1

/* A scan that takes more CPU time than this is made that much more seldom. */
#define RETRY_SCAN_COST_US 1000

/* After a scan the monitor rests for at least this many times its CPU time. */
#define RETRY_SCAN_REST 3

/* Under throttle, a scan finds the parents of this many new processes. */
#define THROTTLE_PARENTS_MAX 16

/* A thread that is not frozen in this time after its move is let go. */
#define FREEZE_WAIT_MS 100

/*
 * A parent is let go if the monitor has not renewed its hold for this long.
 * That is longer than the monitor's waits for headroom and for a victim
 * together.
 */
#define HOLD_LEASE_MS 1500

/* A signal, or the exit of another child, ends a hold within this. */
#define HOLD_POLL_MS 250

/* To look for such a signal in more processes would cost too much. */
#define HOLD_POLLED_MAX 128

/* On v1 nothing tells of a resume, which restarts the window's clock. */
#define SUSPENDED_POLL_MS 1000

#endif
