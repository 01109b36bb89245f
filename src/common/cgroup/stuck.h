/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rule for what is stuck in a step: which threads count as survivors of
 * SIGKILL, and since when. The janitor and "cgroup2x status" both go by it.
 */
#ifndef CGROUP2X_CGROUP_STUCK_H
#define CGROUP2X_CGROUP_STUCK_H

#include "common/cgroup/notes.h"

/*
 * What has happened towards a step's end. Times are on the monotonic clock, and
 * are 0 if the thing has not happened.
 *
 * A "helper" is a process that slurmstepd starts beside the job, such as a
 * SPANK plugin's daemon. "The wait" is proctrack_p_wait(), which slurmstepd
 * calls when the step's tasks have exited.
 */
struct step_history {
	struct step_timeouts timeouts;
	int64_t job_over_ms; /* when the janitor learned of the job's end */
	int64_t stepd_gone_ms; /* when slurmstepd was first found dead */
	int64_t term_ms; /* the SIGTERM that KillWait counts from */
	int64_t first_kill_ms; /* the very first SIGKILL */
	/*
	 * The first SIGKILL to reach the processes that are left. This is later
	 * than first_kill_ms if that one spared a task epilog.
	 */
	int64_t killed_ms;
	int64_t waiting_ms; /* when the wait began */
	bool emptied; /* whether the wait has found the step empty */
	uint32_t janitor_kills; /* how often the janitor has sent SIGKILL */
	bool killed_helpers; /* whether the janitor has killed the helpers */
	/* When the helpers were killed, if only they were left by then. */
	int64_t helpers_killed_ms;
};

/*
 * Add what the step's notes tell. The caller supplies the timeouts, job_over_ms
 * and stepd_gone_ms. Nothing that history has is ever taken back, because a
 * later run of the job may wipe the notes at any moment.
 */
void history_read_notes(struct step_history *history, const struct stepcg *cg);

/* KillWait, or the least time that slurmd allows if that is longer. */
int64_t history_kill_wait_ms(const struct step_history *history);

/* When slurmd tells slurmstepd to kill the step. The job must be over. */
int64_t history_kill_wait_end_ms(const struct step_history *history);

/* Whether slurmstepd has emptied the step, and still lives. */
bool history_only_stepd_is_left(const struct step_history *history);

/*
 * The time from which survivors count as resisting SIGKILL, or 0 if nothing can
 * be a survivor yet. UnkillableStepTimeout runs from this time. It can lie in
 * the future.
 */
int64_t stuck_since_ms(const struct step_history *history);

/*
 * List the threads that should have died by now. They are stuck if SLOW_EXIT_MS
 * have passed since stuck_since_ms(). The list is as from survivors_list().
 */
int stuck_list(const struct stepcg *cg, const struct step_history *history,
	       struct pidlist *threads);

#endif
