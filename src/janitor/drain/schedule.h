/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When to read the node's state. Slurm's timer overwrites the node's reason, so
 * the janitor reads the state before the timer to learn the old reason, and
 * after it to replace Slurm's. Nothing here reads a clock.
 *
 * One outage can leave hundreds of steps stuck, each with its own timer. Timers
 * that follow each other closely make one "burst", and share their reads and
 * one write. Here are two examples, in seconds. They leave out the read that
 * checks the write.
 *
 *   Timers       Reads                       Slurm's reason is replaced at
 *   60           57, 59.2, 61.3, 68          61.3
 *   60 and 63    57, 59.2, 61.3, 64.3, 68    64.3
 */
#ifndef CGROUP2X_JANITOR_DRAIN_SCHEDULE_H
#define CGROUP2X_JANITOR_DRAIN_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

/* Start from {0}. All times are on the monotonic clock, and 0 means none. */
struct read_schedule {
	/*
	 * The start of the latest read whose answer has been used. The caller
	 * sets this. Reads that were due by then count as done.
	 */
	int64_t read_ms;
	/*
	 * The start of the latest such read that left no drain to explain: it
	 * did not show Slurm's reason, or that reason has since been replaced.
	 */
	int64_t explained_ms;
	int64_t first_ms; /* when the latest burst's first timer fires */
	int64_t last_ms; /* when its last timer fires, of those added so far */
	int64_t wanted_ms; /* the latest time given to schedule_want_read() */
};

/*
 * Add a time at which Slurm's timer may fire. It is harmless to add a timer
 * twice, or to add NEVER_MS. If the timer is still far off, it is not added,
 * and this returns the time at which to call again. Otherwise it returns
 * NEVER_MS.
 */
int64_t schedule_add_timer(struct read_schedule *schedule, int64_t timer_ms,
			   int64_t now_ms);

/*
 * Ask for a read at time_ms or later. Only the latest of the times that have
 * been asked for is kept, since a read at that time serves them all.
 */
void schedule_want_read(struct read_schedule *schedule, int64_t time_ms);

/*
 * Whether a burst of several timers is under way, so that Slurm would overwrite
 * any reason that is written now. A burst counts for TIMERS_JOIN_MAX_MS at
 * most.
 */
bool schedule_in_burst(const struct read_schedule *schedule, int64_t now_ms);

/*
 * When the next read is due, or NEVER_MS. In a long burst, reads are
 * READ_CLOSELY_MS apart if closely is true, as AutoResume needs. Otherwise they
 * are TIMERS_JOIN_MAX_MS apart.
 */
int64_t schedule_next_read_ms(const struct read_schedule *schedule,
			      bool closely);

/*
 * When the next still_drained record is due, for a step whose timeout was over
 * at overdue_ms. reminded_ms is the time of the last such record, or 0.
 */
int64_t schedule_reminder_ms(int64_t overdue_ms, int64_t reminded_ms);

#endif
