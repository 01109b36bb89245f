/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holding a step still for a time, unless somebody signals it. */
#ifndef CGROUP2X_TASK_MONITOR_PAUSE_H
#define CGROUP2X_TASK_MONITOR_PAUSE_H

#include "plugins/task/cgroup2x/step.h"

/* Start from {0}. */
struct pause {
	int64_t until_ms; /* 0 while the step is not paused */
	uint64_t pending; /* the signals that were pending at the start */
	int64_t woken_ms; /* when a signal last ended a pause, or 0 */
};

/* Not while the step has its grace to act on a signal. */
bool pause_is_allowed(const struct pause *pause, const struct step *step,
		      int64_t now_ms);

int pause_begin(struct pause *pause, const struct stepcg *cg, int64_t until_ms);

/* Lift the pause if its time is up, or a signal is waiting for it to end. */
void pause_attend(struct pause *pause, const struct step *step, int64_t now_ms);

/* When to attend next, or NEVER_MS. */
int64_t pause_next_look_ms(const struct pause *pause, int64_t now_ms);

/* If thawing fails, it is tried again at the next pause_attend(). */
void pause_lift(struct pause *pause, const struct stepcg *cg);

#endif
