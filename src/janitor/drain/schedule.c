/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When to read the node's state. */
#include "janitor/drain/schedule.h"

#include "common/util/base.h"
#include "common/util/clock.h"
#include "janitor/drain/thresholds.h"

/* A burst is open until the node has been read after its last timer. */
static bool burst_is_open(const struct read_schedule *schedule)
{
	return schedule->last_ms &&
	       schedule->read_ms < schedule->last_ms + READ_AFTER_MS;
}

int64_t schedule_add_timer(struct read_schedule *schedule, int64_t timer_ms,
			   int64_t now_ms)
{
	bool joins_burst = burst_is_open(schedule) &&
			   timer_ms <= schedule->last_ms + TIMERS_JOIN_MS;
	/*
	 * A timer that joins a burst is added earlier, so that the burst does
	 * not close just before it.
	 */
	int64_t from_ms =
		timer_ms - (joins_burst ? TIMERS_JOIN_MS : READ_BEFORE_MS);

	/*
	 * A timer that is no later than the burst's last needs no more reads.
	 */
	if (timer_ms == NEVER_MS || timer_ms <= schedule->last_ms)
		return NEVER_MS;
	/*
	 * Add the timer as late as possible. Its step may empty before then,
	 * and so cost no call to the controller at all.
	 */
	if (now_ms < from_ms)
		return from_ms;
	if (!joins_burst)
		schedule->first_ms = timer_ms;
	schedule->last_ms = timer_ms;
	return NEVER_MS;
}

void schedule_want_read(struct read_schedule *schedule, int64_t time_ms)
{
	schedule->wanted_ms = MAX(schedule->wanted_ms, time_ms);
}

bool schedule_in_burst(const struct read_schedule *schedule, int64_t now_ms)
{
	return schedule->last_ms > schedule->first_ms &&
	       now_ms < MIN(schedule->last_ms + READ_AFTER_MS,
			    schedule->first_ms + TIMERS_JOIN_MAX_MS);
}

/* The time of a read, or NEVER_MS if a read has been made since that time. */
static int64_t unless_done(const struct read_schedule *schedule,
			   int64_t time_ms)
{
	return time_ms > schedule->read_ms ? time_ms : NEVER_MS;
}

int64_t schedule_next_read_ms(const struct read_schedule *schedule,
			      bool closely)
{
	static const int64_t offsets_ms[] = { -READ_BEFORE_MS,
					      -READ_JUST_BEFORE_MS,
					      READ_AFTER_MS };
	int64_t wanted_ms = unless_done(schedule, schedule->wanted_ms);
	int64_t gap_ms = closely ? READ_CLOSELY_MS : TIMERS_JOIN_MAX_MS;

	/*
	 * Between bursts, only two reads can be due: one that was asked for,
	 * and one in case the last burst's first timer fired late.
	 */
	if (!burst_is_open(schedule)) {
		int64_t late_ms = NEVER_MS;

		if (schedule->first_ms)
			late_ms = unless_done(schedule, schedule->first_ms +
								READ_LATE_MS);
		return MIN(wanted_ms, late_ms);
	}
	/* A burst begins with the three reads around its first timer. */
	for (size_t i = 0; i < COUNT_OF(offsets_ms); i++)
		if (schedule->first_ms + offsets_ms[i] > schedule->read_ms)
			return schedule->first_ms + offsets_ms[i];
	/*
	 * The burst ends with a read after its last timer. A long burst has
	 * reads in between too.
	 */
	return MIN(schedule->last_ms + READ_AFTER_MS,
		   schedule->read_ms + gap_ms);
}

int64_t schedule_reminder_ms(int64_t overdue_ms, int64_t reminded_ms)
{
	/* How long the step had been overdue at the last record. */
	int64_t overdue_for_ms = reminded_ms - overdue_ms;

	if (overdue_for_ms < REMIND_FIRST_MS)
		return overdue_ms + REMIND_FIRST_MS;
	if (overdue_for_ms < REMIND_SECOND_MS)
		return overdue_ms + REMIND_SECOND_MS;
	/* Later ones are multiples of REMIND_EVERY_MS after overdue_ms. */
	return reminded_ms - overdue_for_ms % REMIND_EVERY_MS + REMIND_EVERY_MS;
}
