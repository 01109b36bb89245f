/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When the monitor reads the memory counters without a wake-up. */
#include "plugins/task/cgroup2x/monitor/pace.h"

#include "common/util/base.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/monitor/thresholds.h"

void pace_add_reading(struct monitor_pace *pace,
		      const struct pace_reading *reading, int64_t now_ms)
{
	if (reading->failed)
		pace_set_polling(pace, true);
	if (reading->kills || reading->cgroup_is_gone) {
		pace->kill_due_ms = 0;
		pace->idle_wakes = 0;
	} else if (reading->shortage) {
		pace->kill_due_ms = now_ms + KILL_DUE_MS;
	}
	if (reading->kills || reading->reclaim || pace->kill_due_ms > now_ms) {
		pace->short_ms = now_ms;
		if (!reading->kills && !pace_is_polling(pace))
			pace->idle_wakes++;
	} else if (!reading->failed) {
		pace->idle_wakes = 0;
	}
}

bool pace_is_polling(const struct monitor_pace *pace)
{
	return pace->idle_wakes >= RECLAIM_WAKES_MAX;
}

void pace_set_polling(struct monitor_pace *pace, bool polling)
{
	pace->idle_wakes = polling ? RECLAIM_WAKES_MAX : 0;
}

bool pace_is_short(const struct monitor_pace *pace, int64_t now_ms)
{
	return pace->short_ms && now_ms < pace->short_ms + SHORT_OF_MEMORY_MS;
}

int64_t pace_next_ms(const struct monitor_pace *pace, bool local_events,
		     int64_t now_ms)
{
	if (local_events && now_ms < pace->kill_due_ms)
		return now_ms + KILL_DUE_POLL_MS;
	if (pace_is_polling(pace))
		return now_ms + RECLAIM_POLL_MS;
	return pace_is_short(pace, now_ms) ? now_ms + SHORTAGE_POLL_MS :
					     NEVER_MS;
}
