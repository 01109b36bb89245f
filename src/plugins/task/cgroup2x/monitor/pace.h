/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When the monitor reads the memory counters without a wake-up from the kernel.
 * These functions do no I/O, and change only the pace that they are given.
 * Other features have timers of their own: see next_look_ms() in monitor.c. The
 * pace sets a timer in three cases:
 *
 *   - A kill is due. On v1, and wherever else the kernel's counters do not add
 *     up (local_events in struct stepcg), the kernel wakes us for a shortage
 *     but not for the kill that follows.
 *   - The step is "polled". Constant reclaim would wake the monitor without
 *     end, so a timer takes the place of those wake-ups.
 *   - The step has been short of memory lately, so the thrash detector needs
 *     samples.
 */
#ifndef CGROUP2X_TASK_MONITOR_PACE_H
#define CGROUP2X_TASK_MONITOR_PACE_H

#include <stdbool.h>
#include <stdint.h>

/* Start from {0}. */
struct monitor_pace {
	int64_t short_ms; /* the time of the last reclaim, shortage or kill */
	int64_t kill_due_ms; /* until when a kill is expected */
	/*
	 * How many readings in a row had no kill, but had reclaim or came while
	 * a kill was due. At RECLAIM_WAKES_MAX the step is polled.
	 */
	uint32_t idle_wakes;
};

/* What a reading has shown that the one before it did not. */
struct pace_reading {
	bool kills;
	bool shortage;
	bool reclaim;
	bool cgroup_is_gone;
	bool failed; /* true if the counters could not be read */
};

/*
 * Take a reading into account. One that has failed starts the polling, since
 * its descriptors have not been armed again and would fire at once.
 */
void pace_add_reading(struct monitor_pace *pace,
		      const struct pace_reading *reading, int64_t now_ms);

/* Whether the step is polled, and the monitor ignores wake-ups for reclaim. */
bool pace_is_polling(const struct monitor_pace *pace);
void pace_set_polling(struct monitor_pace *pace, bool polling);

/* Whether the step has been short of memory within SHORT_OF_MEMORY_MS. */
bool pace_is_short(const struct monitor_pace *pace, int64_t now_ms);

/*
 * When to read again if nothing wakes the monitor, or NEVER_MS. local_events is
 * that of the step's cgroup.
 */
int64_t pace_next_ms(const struct monitor_pace *pace, bool local_events,
		     int64_t now_ms);

#endif
