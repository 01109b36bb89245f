/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The proof that a parent runs a retry loop. */
#include "plugins/task/cgroup2x/storm/loop.h"

#include <signal.h>
#include <sys/wait.h>

#include "common/util/backoff.h"
#include "common/util/base.h"
#include "plugins/task/cgroup2x/storm/thresholds.h"

/* A shell exits with this after a command that died of SIGKILL. */
#define EXIT_AFTER_SIGKILL (128 + SIGKILL)

enum outcome {
	OUTCOME_NEITHER,
	OUTCOME_PROGRESS,
	OUTCOME_DOUBT,
	OUTCOME_FAILURE,
};

static bool shows_sigkill(int status)
{
	return WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL :
				     WEXITSTATUS(status) == EXIT_AFTER_SIGKILL;
}

/*
 * Whether an OOM kill may have made the attempt fail. If its exit status is
 * known, that must be other than 0, and for a kill with no name it must show
 * SIGKILL. If the status is not known, any kill counts, unless the attempt
 * survived it and went on to other work.
 */
static bool may_have_failed(const struct attempt *attempt)
{
	if (attempt->kill == KILL_NONE)
		return false;
	if (!attempt->has_status)
		return attempt->kill == KILL_SELF || !attempt->went_on;
	return attempt->kill == KILL_UNNAMED ?
		       shows_sigkill(attempt->wait_status) :
		       attempt->wait_status != 0;
}

/*
 * What a child means for its parent's loop, whose command is given. A child
 * that has not failed for lack of memory is taken for a success, whatever its
 * exit status. A success of the loop's own command is progress however short it
 * was. A success of another command is progress unless the child was trivially
 * short. A sleep never counts, and as a rule neither does a child that reads
 * from a victim.
 */
static enum outcome outcome_of(const struct attempt *attempt, uint64_t command)
{
	if (attempt->is_sleep)
		return OUTCOME_NEITHER;
	if (attempt->ran_ms >= ATTEMPT_LONG_MS || attempt->may_follow_success)
		return OUTCOME_PROGRESS;
	if (attempt->is_fed_by_victim)
		return OUTCOME_NEITHER;
	if (!may_have_failed(attempt)) {
		if (attempt->command == command)
			return OUTCOME_PROGRESS;
	} else if (attempt->command && attempt->was_waited_for) {
		return attempt->has_status || attempt->kill == KILL_SELF ?
			       OUTCOME_FAILURE :
			       OUTCOME_DOUBT;
	} else if (attempt->kill == KILL_SELF) {
		/*
		 * A victim is no success, but this one proves no failure: its
		 * command is unknown, or its parent was not seen waiting.
		 */
		return OUTCOME_NEITHER;
	}
	return attempt->ran_ms < CHILD_TRIVIAL_MS ? OUTCOME_NEITHER :
						    OUTCOME_PROGRESS;
}

void loop_end(struct retry_loop *loop)
{
	*loop = (struct retry_loop){ .false_doubts = loop->false_doubts };
}

bool loop_add_attempt(struct retry_loop *loop, const struct attempt *attempt)
{
	const enum outcome outcome = outcome_of(attempt, loop->command);

	if (outcome == OUTCOME_NEITHER)
		return false;
	if (outcome == OUTCOME_PROGRESS) {
		if (attempt->has_status && loop->doubts)
			loop->false_doubts++;
		loop_end(loop);
		return false;
	}
	if (attempt->command != loop->command)
		loop_end(loop);
	loop->command = attempt->command;
	if (outcome == OUTCOME_DOUBT)
		loop->doubts++;
	else
		loop->failures++;
	loop->unread = 0;
	return outcome == OUTCOME_FAILURE;
}

bool loop_add_unread(struct retry_loop *loop, uint32_t rounds)
{
	if (loop->failures < rounds || loop->unread == UNREAD_GAPS_MAX)
		return false;
	loop->unread++;
	return true;
}

bool loop_has_begun(const struct retry_loop *loop)
{
	return loop->failures || loop->doubts;
}

void loop_note_escape(struct retry_loop *loop, uint32_t rounds,
		      const struct attempt *attempt)
{
	/* A short-lived child may have been awaited without that being seen. */
	if (loop->failures >= rounds && attempt->kill == KILL_SELF &&
	    (attempt->was_waited_for || attempt->ran_ms < CHILD_TRIVIAL_MS))
		loop->has_escaped = true;
}

bool loop_wants_freeze(const struct retry_loop *loop, uint32_t rounds)
{
	/*
	 * Each freeze that found no failure doubles the doubts that are needed.
	 */
	const int64_t doubts_needed = backoff_interval_ms(
		DOUBTS_BEFORE_FREEZE, INT32_MAX, loop->false_doubts);

	return loop_has_begun(loop) &&
	       (loop->failures >= rounds || loop->doubts >= doubts_needed);
}

int64_t loop_take_gap_ms(struct retry_loop *loop, uint32_t rounds,
			 int64_t longest_ms)
{
	if (loop->failures + loop->unread <= rounds)
		return 0;
	return backoff_interval_ms(STORM_GAP_FIRST_MS, longest_ms,
				   loop->waits++);
}
