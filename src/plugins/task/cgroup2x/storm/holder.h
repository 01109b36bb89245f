/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The processes that a storm holds, and the thread that lets them go: when
 * their time is up, or when a signal is waiting for that. The monitor can block
 * on a process of the job's. This thread reads nothing that can.
 */
#ifndef CGROUP2X_TASK_STORM_HOLDER_H
#define CGROUP2X_TASK_STORM_HOLDER_H

#include "common/proc/proc.h"
#include "plugins/task/cgroup2x/step.h"

struct holder;

struct holder_summary {
	bool is_holding;
	uint64_t holds;
	int64_t held_ms; /* the time in which anything was held */
	char command[PROC_NAME_SIZE]; /* the last that was held, or "" */
};

/*
 * With holds_all, whatever the step starts is held, and so would be the
 * commands of a signal's handler. A signal then keeps holds off for the step's
 * grace.
 */
int holder_create(struct holder **holder, const struct step *step,
		  bool holds_all);

/* Lets everything go. */
void holder_destroy(struct holder *holder);

/* Returns whether it is held. A task, or a step that is ending, never is. */
bool holder_add(struct holder *holder, pid_t pid, int64_t until_ms);

struct holder_summary holder_summarize(struct holder *holder);

#endif
