/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The janitor's timetable for a step that is being ended. All times are on
 * the monotonic clock, and 0 where the thing has not happened.
 */
#ifndef CGROUP2X_POLICY_ENDING_H
#define CGROUP2X_POLICY_ENDING_H

#include <stdbool.h>
#include <stdint.h>

struct ending {
	int64_t kill_wait_ms; /* KillWait */
	int64_t timeout_ms; /* UnkillableStepTimeout */
	bool has_program; /* UnkillableStepProgram */

	bool stepd_lives;
	bool stepd_failing;
	int64_t killed_ms; /* the first SIGKILL */
	int64_t waiting_ms; /* slurmstepd's wait began */
	bool emptied; /* and found the step empty */
	bool job_over;
	int64_t job_ended_ms;
	bool forfeits_grace; /* a fork bomb that has no use for KillWait */
};

/* Since when whatever is left has been resisting SIGKILL, or 0. */
int64_t ending_since_ms(const struct ending *ending);

/* From when the janitor kills the step itself, or NEVER_MS. */
int64_t ending_kill_ms(const struct ending *ending);

/* When survivors make the janitor drain the node, or NEVER_MS. */
int64_t ending_drain_ms(const struct ending *ending);

/*
 * The first time after viewed_ms at which to read the node's state, or
 * NEVER_MS: just before Slurm's timer may overwrite it, and then until the
 * timer cannot fire any more.
 */
int64_t ending_view_ms(const struct ending *ending, int64_t viewed_ms);

#endif
