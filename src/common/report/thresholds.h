/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of messages, log lines and event records. */
#ifndef CGROUP2X_REPORT_THRESHOLDS_H
#define CGROUP2X_REPORT_THRESHOLDS_H

#include <stdint.h>

/*
 * A rate limit allows this many lines at once. That is enough to show what is
 * going on in a step.
 */
#define RATELIMIT_BURST 10

/*
 * After the burst, it allows one line in this time. That is enough to show that
 * the trouble goes on.
 */
#define RATELIMIT_INTERVAL_MS INT64_C(10000)

/*
 * A line queue holds this many lines, and drops further ones. A target that
 * hangs thus costs about a megabyte of memory.
 */
#define QUEUED_LINES_MAX 1024

/*
 * A plugin waits at most this long for its queued lines to be delivered. A
 * step's end can have several such waits. A target that hangs must not keep the
 * step from ending.
 */
#define STEP_FLUSH_MS 500

/*
 * A writer tries this many times, LOCK_POLL_MS apart, to lock the event log,
 * and then writes without the lock. Another writer that holds the lock for so
 * long is stopped or starved.
 */
#define RECORD_LOCK_TRIES 100

/*
 * EventProgram's queue holds this many records, and further ones are dropped.
 * Each takes a block of the disk, so this bounds the cost of a program that
 * hangs.
 */
#define QUEUED_RECORDS_MAX 1024

/*
 * A half-written record in that queue is removed after this long. A write takes
 * far less, so its writer must have died.
 */
#define DRAFT_LIFE_MS 600000

#endif
