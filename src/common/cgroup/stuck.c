/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rule for what is stuck in a step. */
#include "common/cgroup/stuck.h"

#include "common/cgroup/kill.h"
#include "common/cgroup/thresholds.h"

void history_read_notes(struct step_history *history, const struct stepcg *cg)
{
	if (!history->first_kill_ms) {
		const struct kill_note note = notes_read_kill(cg);

		history->first_kill_ms = note.first_ms;
		if (!history->killed_ms)
			history->killed_ms = kill_note_latest_ms(note);
	}
	if (!history->waiting_ms)
		history->waiting_ms = notes_mark_ms(cg, MARK_WAIT);
	/*
	 * The job's owner could put off the kill for ever by sending SIGTERM
	 * again and again. So term_ms stays fixed once a SIGTERM from after the
	 * job's end has been read, or the janitor has sent SIGKILL.
	 */
	if (history->term_ms < history->job_over_ms && !history->janitor_kills)
		history->term_ms =
			MAX(history->term_ms, notes_read_sigterm(cg).latest_ms);
	if (history->waiting_ms && !history->emptied)
		history->emptied = notes_mark_ms(cg, MARK_EMPTY) != 0;
	if (stuck_since_ms(history) && !history->helpers_killed_ms) {
		const struct helpers_note note = notes_read_helpers(cg);

		history->helpers_killed_ms = MAX(note.began_ms, note.ended_ms);
		if (history->helpers_killed_ms)
			history->killed_helpers = true;
	}
}

int64_t history_kill_wait_ms(const struct step_history *history)
{
	return MAX(history->timeouts.kill_wait_ms, KILL_WAIT_MIN_MS);
}

int64_t history_kill_wait_end_ms(const struct step_history *history)
{
	return MAX(history->job_over_ms, history->term_ms) +
	       history_kill_wait_ms(history);
}

bool history_only_stepd_is_left(const struct step_history *history)
{
	return history->emptied && !history->stepd_gone_ms;
}

int64_t stuck_since_ms(const struct step_history *history)
{
	/* Helpers get a timeout of their own, from their own SIGKILL. */
	if (history->helpers_killed_ms)
		return history->helpers_killed_ms;
	/*
	 * slurmstepd may outlive its step for as long as the job runs. It is
	 * expected to be gone only when the job's KillWait is over.
	 */
	if (history_only_stepd_is_left(history)) {
		if (!history->job_over_ms)
			return 0;
		return MAX(history_kill_wait_end_ms(history),
			   history->waiting_ms);
	}
	/* The wait sends SIGKILL too, so take the earlier of the two times. */
	if (history->killed_ms && history->waiting_ms)
		return MIN(history->killed_ms, history->waiting_ms);
	/* At most one of the two times is set. */
	return MAX(history->killed_ms, history->waiting_ms);
}

int stuck_list(const struct stepcg *cg, const struct step_history *history,
	       struct pidlist *threads)
{
	/* Everything has been killed, and nobody is left to start a helper. */
	if (history->stepd_gone_ms && history->killed_helpers)
		return survivors_list(cg, SURVIVORS_ALL, threads);
	/* Helpers may run on until the janitor kills them. */
	if (history_only_stepd_is_left(history) && !history->killed_helpers)
		return 0;
	/* The wait and the janitor both kill the task epilog as well. */
	if (history->waiting_ms || history->janitor_kills)
		return survivors_list(cg, SURVIVORS_JOB, threads);
	/* Before that, a task epilog may run although the tasks were killed. */
	return survivors_list(cg, SURVIVORS_DYING, threads);
}
