/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * CGROUP2X_MEMORY_SIGNAL: the signal that a job can ask for before its memory
 * runs out, so that it can save its work.
 *
 * No event of the kernel's tells when the threshold is passed, so the monitor
 * polls. Each monitor sends the signal at most once. A step on several nodes
 * can still get it more than once, if two nodes send at the same time or the
 * proctrack plugin is not ours.
 */
#ifndef CGROUP2X_TASK_MEMORY_SIGNAL_WATCH_H
#define CGROUP2X_TASK_MEMORY_SIGNAL_WATCH_H

#include "plugins/task/cgroup2x/step.h"

/* Start from {0}. */
struct memory_watch {
	bool is_done; /* the signal has been dealt with, or is of no more use */
	bool saw_job_below; /* the job has been seen below its threshold */
	int64_t next_ms; /* when to read the memory again */
	int64_t first_over_ms; /* the first reading above the threshold */
};

/*
 * If a reading is due, take it, and send the signal if the step or its job has
 * passed the threshold. The monitor calls this each time that it wakes.
 */
void memory_watch_check(struct memory_watch *watch, struct step *step);

/*
 * When the next reading is due. NEVER_MS if no signal was asked for, the watch
 * is done, or the step has been ended.
 */
int64_t memory_watch_next_ms(const struct memory_watch *watch,
			     const struct step *step);

#endif
