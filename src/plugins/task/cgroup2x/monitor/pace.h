/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How often the monitor reads the memory counters. */
#ifndef CGROUP2X_TASK_MONITOR_PACE_H
#define CGROUP2X_TASK_MONITOR_PACE_H

#include <stdbool.h>
#include <stdint.h>

/* Start from {0}. */
struct monitor_pace {
	int64_t short_ms; /* the last sign of a shortage */
	int64_t kill_due_ms; /* until when a kill may follow it */
	uint32_t idle_wakes; /* in a row, with reclaim and no kill */
};

/* What has changed since the reading before. */
struct pace_reading {
	bool kills;
	bool shortage;
	bool reclaim;
	bool cgroup_is_gone;
	bool failed;
};

void pace_add_reading(struct monitor_pace *pace,
		      const struct pace_reading *reading, int64_t now_ms);

/* Whether reclaim is so constant that a timer has taken the wake-ups' place. */
bool pace_is_polling(const struct monitor_pace *pace);
void pace_set_polling(struct monitor_pace *pace, bool polling);

/* Whether the step counts as short of memory. */
bool pace_is_short(const struct monitor_pace *pace, int64_t now_ms);

/* When to read again with no wake-up, or NEVER_MS. */
int64_t pace_next_ms(const struct monitor_pace *pace, bool local_events,
		     int64_t now_ms);

#endif
