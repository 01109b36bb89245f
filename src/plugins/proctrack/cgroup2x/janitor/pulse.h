/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether a slurmstepd can still do its work, judged from /proc alone. Talking
 * to it would wake a healthy one, and one that is stuck may well answer.
 */
#ifndef CGROUP2X_PROCTRACK_JANITOR_PULSE_H
#define CGROUP2X_PROCTRACK_JANITOR_PULSE_H

#include "common/cgroup/step.h"

/* Start from {0}. */
struct pulse {
	pid_t blocked_tid; /* a thread in state D or T, or 0 */
	uint64_t blocked_switches;
	int64_t blocked_ms; /* since when it has not run */
	int64_t straining_ms; /* since when some thread has never rested */
};

void pulse_take(struct pulse *pulse, pid_t stepd, const struct stepcg *cg,
		int64_t now_ms);

/* A thread has not moved for some time. */
bool pulse_is_stuck(const struct pulse *pulse, int64_t now_ms);

/* For slurmstepd, of itself. Takes a moment if some thread is blocked. */
bool pulse_own_is_stuck(const struct stepcg *cg);

/* Stuck, or starved under the job's memory limit. */
bool pulse_is_failing(const struct pulse *pulse, int64_t now_ms);

#endif
