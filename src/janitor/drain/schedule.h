/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When to read the node's state. Slurm's kill timer overwrites the node's
 * reason, so the state is read on both sides of it. Timers that follow each
 * other closely make one burst, which costs no more calls than one timer.
 */
#ifndef CGROUP2X_JANITOR_DRAIN_SCHEDULE_H
#define CGROUP2X_JANITOR_DRAIN_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

/* Start from {0}. */
struct read_schedule {
	int64_t read_ms; /* when the latest answer was asked for */
	int64_t first_ms; /* the first timer of the latest burst */
	int64_t last_ms; /* and its last, so far */
	int64_t wanted_ms; /* a read is wanted at or after this */
};

/* Tell of a timer. Returns when to tell of it again, or NEVER_MS. */
int64_t schedule_add_timer(struct read_schedule *schedule, int64_t timer_ms,
			   int64_t now_ms);

/* Ask for a read at time_ms or later. The latest such wish stands for all. */
void schedule_want_read(struct read_schedule *schedule, int64_t time_ms);

/* Whether a timer is about to overwrite any reason that is written now. */
bool schedule_in_burst(const struct read_schedule *schedule, int64_t now_ms);

/* The next read, or NEVER_MS. closely: no long gap may open within a burst. */
int64_t schedule_next_read_ms(const struct read_schedule *schedule,
			      bool closely);

/*
 * When a node is next to be reported as still drained, for a step that has been
 * overdue since overdue_ms, if the last such report was at reminded_ms.
 */
int64_t schedule_reminder_ms(int64_t overdue_ms, int64_t reminded_ms);

#endif
