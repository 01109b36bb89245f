/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When to read the node's state. Slurm's kill timer overwrites the node's
 * reason, so the state is read on both sides of it. Timers that follow each
 * other closely make one burst, which costs no more calls than one timer.
 */
#ifndef CGROUP2X_POLICY_NODE_READS_H
#define CGROUP2X_POLICY_NODE_READS_H

#include <stdbool.h>
#include <stdint.h>

/* Start from {0}. */
struct node_reads {
	int64_t read_ms; /* when the latest answer was asked for */
	int64_t first_ms; /* the first timer of the latest burst */
	int64_t last_ms; /* and its last, so far */
	int64_t wanted_ms; /* a read is wanted at or after this */
};

/* Tell of a timer. Returns when to tell of it again, or NEVER_MS. */
int64_t node_reads_add_timer(struct node_reads *reads, int64_t timer_ms,
			     int64_t now_ms);

/* Ask for a read at time_ms or later. The latest such wish stands for all. */
void node_reads_want(struct node_reads *reads, int64_t time_ms);

/* Whether a timer is about to overwrite any reason that is written now. */
bool node_reads_in_burst(const struct node_reads *reads, int64_t now_ms);

/* The next read, or NEVER_MS. closely: no long gap may open within a burst. */
int64_t node_reads_next_ms(const struct node_reads *reads, bool closely);

/*
 * When a node is next to be reported as still drained, for a step that has been
 * overdue since overdue_ms, if the last such report was at reminded_ms.
 */
int64_t node_reads_reminder_ms(int64_t overdue_ms, int64_t reminded_ms);

#endif
