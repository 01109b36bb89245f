/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The life of a step as the janitor sees it: a pure function of facts and a
 * time. Times are on the monotonic clock, and 0 where the thing has not
 * happened. doc/kill-timeline.md works the numbers out.
 */
#ifndef CGROUP2X_JANITOR_STEPS_ENDING_H
#define CGROUP2X_JANITOR_STEPS_ENDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/cgroup/notes.h"

struct step_history {
	struct step_timeouts timeouts;
	int64_t job_over_ms;
	int64_t stepd_gone_ms;
	int64_t term_ms; /* the latest SIGTERM */
	int64_t first_kill_ms; /* may have spared a task epilog */
	int64_t killed_ms; /* the first SIGKILL to reach what is left */
	int64_t helpers_killed_ms; /* when nothing else was left */
	int64_t waiting_ms; /* slurmstepd's wait began */
	bool emptied; /* and found the step empty */
	bool has_survivors; /* of SIGKILL */
	bool has_helpers;
};

enum step_phase {
	PHASE_RUNNING,
	PHASE_ENDING, /* the job is over, and has its KillWait */
	PHASE_KILLED,
	PHASE_STUCK, /* something has outlived SIGKILL by the timeout */
	PHASE_GONE, /* only cgroups are left */
};

/* How many times Slurm's kill timer may fire for a step. */
#define ENDING_TIMERS 3

enum step_phase ending_phase(const struct step_history *history,
			     int64_t now_ms);

/* Since when whatever is left has been resisting SIGKILL, or 0. */
int64_t ending_since_ms(const struct step_history *history);

/* The same as Slurm's timer may count it, which no spared epilog puts off. */
int64_t ending_timer_since_ms(const struct step_history *history);

/* How long after a SIGKILL the janitor has nothing to do about it. */
int64_t ending_slow_ms(const struct step_timeouts *timeouts);

/* Each of these is NEVER_MS until the facts bring it about. */

/* When the janitor sends the SIGTERM that the step has not had. */
int64_t ending_term_ms(const struct step_history *history);

/* From when the janitor kills the job's processes. */
int64_t ending_kill_ms(const struct step_history *history);

/* The first time from now_ms on at which it kills slurmstepd's helpers too. */
int64_t ending_helpers_ms(const struct step_history *history, int64_t now_ms);

/* From when it looks for survivors. */
int64_t ending_check_ms(const struct step_history *history);

/* From when survivors make it drain the node. */
int64_t ending_drain_ms(const struct step_history *history);

/* When Slurm's own timer may drain the node, and so replace its reason. */
void ending_timers_ms(const struct step_history *history,
		      int64_t timers_ms[ENDING_TIMERS]);

/* The first time after now_ms at which any answer above changes. */
int64_t ending_next_ms(const struct step_history *history, int64_t now_ms);

#endif
