/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When to read the node's state. */
#include "common/policy/node_reads.h"

#include "common/thresholds.h"
#include "common/util/base.h"
#include "common/util/clock.h"

static bool is_unread(const struct node_reads *reads)
{
	return reads->last_ms &&
	       reads->read_ms < reads->last_ms + READ_AFTER_MS;
}

int64_t node_reads_add_timer(struct node_reads *reads, int64_t timer_ms,
			     int64_t now_ms)
{
	bool joins =
		is_unread(reads) && timer_ms <= reads->last_ms + TIMERS_JOIN_MS;
	int64_t from_ms = timer_ms - (joins ? TIMERS_JOIN_MS : READ_BEFORE_MS);

	if (timer_ms == NEVER_MS || timer_ms <= reads->last_ms)
		return NEVER_MS;
	/* Until then the timer's step may empty, and cost no call at all. */
	if (now_ms < from_ms)
		return from_ms;
	if (!joins)
		reads->first_ms = timer_ms;
	reads->last_ms = timer_ms;
	return NEVER_MS;
}

void node_reads_want(struct node_reads *reads, int64_t time_ms)
{
	reads->wanted_ms = MAX(reads->wanted_ms, time_ms);
}

bool node_reads_in_burst(const struct node_reads *reads, int64_t now_ms)
{
	return reads->last_ms > reads->first_ms &&
	       now_ms < MIN(reads->last_ms + READ_AFTER_MS,
			    reads->first_ms + TIMERS_JOIN_MAX_MS);
}

static int64_t if_unread(const struct node_reads *reads, int64_t time_ms)
{
	return time_ms > reads->read_ms ? time_ms : NEVER_MS;
}

int64_t node_reads_next_ms(const struct node_reads *reads, bool closely)
{
	static const int64_t offsets_ms[] = { -READ_BEFORE_MS,
					      -READ_JUST_BEFORE_MS,
					      READ_AFTER_MS };
	int64_t wanted_ms = if_unread(reads, reads->wanted_ms);

	if (!is_unread(reads))
		return reads->first_ms ?
			       MIN(wanted_ms,
				   if_unread(reads,
					     reads->first_ms + READ_LATE_MS)) :
			       wanted_ms;
	for (size_t i = 0; i < COUNT_OF(offsets_ms); i++)
		if (reads->first_ms + offsets_ms[i] > reads->read_ms)
			return reads->first_ms + offsets_ms[i];
	return MIN(reads->last_ms + READ_AFTER_MS,
		   reads->read_ms +
			   (closely ? READ_CLOSELY_MS : TIMERS_JOIN_MAX_MS));
}

int64_t node_reads_reminder_ms(int64_t overdue_ms, int64_t reminded_ms)
{
	int64_t told_ms = reminded_ms - overdue_ms;

	if (told_ms < REMIND_FIRST_MS)
		return overdue_ms + REMIND_FIRST_MS;
	if (told_ms < REMIND_SECOND_MS)
		return overdue_ms + REMIND_SECOND_MS;
	return reminded_ms - told_ms % REMIND_EVERY_MS + REMIND_EVERY_MS;
}
