/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tuned numbers of the drain: when the janitor reads the node's state, how
 * long it trusts a read, and when it repeats a call or a record. schedule.h has
 * an example of the reads around Slurm's timer.
 */
#ifndef CGROUP2X_JANITOR_DRAIN_THRESHOLDS_H
#define CGROUP2X_JANITOR_DRAIN_THRESHOLDS_H

/*
 * The first read is this long before Slurm's timer. It is the fallback, in case
 * the answer to the second read comes too late.
 */
#define READ_BEFORE_MS 3000

/*
 * The second read is this long before the timer. It should be as late as
 * possible, because Slurm overwrites any reason that is set after it, and the
 * janitor never sees that reason.
 */
#define READ_JUST_BEFORE_MS 800

/*
 * The third read is this long after the timeout. Slurm's timer fires up to a
 * second late, and its drain then has to reach the controller.
 */
#define READ_AFTER_MS 1300

/*
 * One more read is this long after the timeout, because the timer can fire
 * seconds late on a busy node. Only a burst's first timer gets this read, and
 * only if the burst is over by then.
 */
#define READ_LATE_MS 8000

/*
 * A timer that fires at most this long after another joins that one's burst.
 * This keeps an outage with many stuck steps from flooding the controller.
 */
#define TIMERS_JOIN_MS 5000

/*
 * A burst delays our reason for this long at most, so that a long run of timers
 * does not leave the node without an explanation. This is also the longest gap
 * between two reads during a burst.
 */
#define TIMERS_JOIN_MAX_MS 60000

/*
 * AutoResume lifts a drain only if the janitor read the node's state at most
 * this long before Slurm drained it. In a longer gap, the risk is too great
 * that somebody else drained the node unseen.
 */
#define UNSEEN_MAX_MS 8000

/*
 * Reads are this far apart in a long burst if AutoResume could lift the drain,
 * and while Slurm's drain waits for UnkillableStepProgram to end. That stays
 * within UNSEEN_MAX_MS, with room for a controller that dates a reason in whole
 * seconds.
 */
#define READ_CLOSELY_MS 5000

/*
 * Reads are this far apart while UnkillableStepProgram may still be running, if
 * Slurm's drain has been seen since it started. Another drain is then unlikely.
 */
#define READ_LOOSELY_MS 20000

/*
 * A foreign reason is put back only if it was seen at most this long before
 * Slurm's drain. An older one may have been lifted meanwhile. This must be
 * longer than TIMERS_JOIN_MAX_MS, the longest gap between reads during a burst.
 */
#define FOREIGN_LIFE_MS 120000

/*
 * An answer that has waited longer than this for the janitor to collect it is
 * thrown away. The node may have changed since, so a write must not rest on it.
 */
#define READ_LIFE_MS 2000

/*
 * The first still_drained record is made this long after the step's timeout. An
 * exit that was merely slow is usually over by then.
 */
#define REMIND_FIRST_MS 60000

/*
 * The second is made this long after the timeout, by when a file server has had
 * time to fail over.
 */
#define REMIND_SECOND_MS 600000

/* Later ones are made at each multiple of this after the timeout. */
#define REMIND_EVERY_MS 3600000

/*
 * The longest pause before a read or a write of the node's state is repeated.
 * It is much shorter than RETRY_CAP_MS, because a drain is urgent.
 */
#define RETRY_DRAIN_CAP_MS 20000

#endif
