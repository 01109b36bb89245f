/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of a step: its next state, the action that is due, and its timer. */
#include "janitor/steps/life.h"

#include "common/util/clock.h"
#include "janitor/steps/thresholds.h"
#include "janitor/steps/timeline.h"

const char *life_state_name(enum step_state state)
{
	static const char *const names[] = {
		[STEP_NEW] = "new",
		[STEP_RUNNING] = "running",
		[STEP_ENDING] = "ending",
		[STEP_KILLED] = "killed",
		[STEP_RESISTING] = "resisting",
		[STEP_OVERDUE] = "overdue",
		[STEP_UNKILLABLE] = "unkillable",
		[STEP_MUST_DRAIN] = "must_drain",
		[STEP_DRAINED] = "drained",
		[STEP_ABANDONED] = "abandoned",
		[STEP_GONE] = "gone",
	};

	return names[state];
}

bool life_is_unkillable(enum step_state state)
{
	return state == STEP_UNKILLABLE || state == STEP_MUST_DRAIN ||
	       state == STEP_DRAINED;
}

bool life_has_survivors(enum step_state state)
{
	return state == STEP_RESISTING || state == STEP_OVERDUE ||
	       life_is_unkillable(state);
}

/*
 * Whether a read has found the node drained or failing, for whatever reason,
 * since the step's timeout ended.
 */
static bool node_was_out(const struct step_facts *facts)
{
	return facts->node_out_ms >= timeline_deadline_ms(&facts->history);
}

bool life_has_unnoted_drain(enum step_state state,
			    const struct step_facts *facts)
{
	return life_is_unkillable(state) && !facts->report.drained &&
	       node_was_out(facts);
}

static bool sees_survivors(const struct step_facts *facts)
{
	return facts->has_looked && facts->survivors.finding == FOUND_SURVIVORS;
}

/*
 * Every report says whether the survivors are making progress, and that takes
 * two looks. So nothing is reported in the turn of the first sighting.
 */
static bool sees_survivors_again(const struct step_facts *facts)
{
	return sees_survivors(facts) && facts->survivors.sightings > 1;
}

/*
 * now_ms is the start of the turn, and a look at a very large step can take
 * seconds. This is the time at which the turn's look ended, if that look found
 * survivors.
 */
static int64_t after_look_ms(const struct step_facts *facts, int64_t now_ms)
{
	return MAX(now_ms, facts->survivors.seen_ms);
}

static bool is_time_to_drain(const struct step_facts *facts, int64_t now_ms)
{
	return now_ms >= timeline_deadline_ms(&facts->history) &&
	       now_ms >= timeline_drain_ms(&facts->history);
}

/* The next state. */

static enum step_state state_with_survivors(enum step_state state,
					    const struct step_facts *facts,
					    int64_t now_ms)
{
	if (!facts->report.logged_overdue) {
		if (now_ms >= timeline_deadline_ms(&facts->history) &&
		    (state == STEP_OVERDUE || sees_survivors_again(facts)))
			return STEP_OVERDUE;
		return STEP_RESISTING;
	}
	/*
	 * An administrator may resume the node while the step is still stuck.
	 * The step then stays in STEP_DRAINED, so that it is not drained again.
	 */
	if (facts->report.drained || node_was_out(facts))
		return STEP_DRAINED;
	return is_time_to_drain(facts, now_ms) ? STEP_MUST_DRAIN :
						 STEP_UNKILLABLE;
}

static bool is_abandoned(enum step_state state, const struct step_facts *facts,
			 int64_t now_ms)
{
	return facts->cgroup == CGROUP_OWN &&
	       now_ms >= timeline_abandoned_ms(&facts->history) &&
	       (facts->has_looked || state == STEP_ABANDONED) &&
	       !facts->survivors.may_have_helpers;
}

static enum step_state next_state(enum step_state state,
				  const struct step_facts *facts,
				  int64_t now_ms)
{
	const int64_t since_ms = stuck_since_ms(&facts->history);

	if (facts->survivors.sightings)
		return state_with_survivors(state, facts, now_ms);
	if (facts->cgroup == CGROUP_LOST)
		return STEP_GONE;
	if (is_abandoned(state, facts, now_ms))
		return STEP_ABANDONED;
	/* A kill in this very turn is later than now_ms. */
	if (facts->history.janitor_kills || (since_ms && now_ms >= since_ms))
		return STEP_KILLED;
	return facts->history.job_over_ms ? STEP_ENDING : STEP_RUNNING;
}

/* Evidence. */

/*
 * Whether the evidence at hand may go on record. It must blame a thread that is
 * still there. It must also have the right count, unless it is so recent that
 * new evidence would do no better.
 */
static bool has_true_evidence(const struct step_facts *facts, int64_t now_ms)
{
	const struct evidence_facts *evidence = &facts->evidence;
	const bool is_recent = now_ms <= evidence->taken_ms + EVIDENCE_LEAD_MS +
						 EVIDENCE_WAIT_MS;

	return evidence->status != EVIDENCE_NONE &&
	       evidence->names_a_survivor &&
	       (!evidence->miscounts || is_recent);
}

/*
 * The first evidence is for the log. If the survivors are getting fewer, it is
 * put off, since reading thousands of exiting threads would only slow them.
 */
static int64_t first_evidence_ms(const struct step_facts *facts)
{
	const int64_t half_ms = facts->history.timeouts.timeout_ms / 2;

	return stuck_since_ms(&facts->history) +
	       (facts->survivors.are_fewer ? half_ms :
					     MIN(half_ms, FIRST_EVIDENCE_MS));
}

/* When the step wants evidence that it does not have, or NEVER_MS. */
static int64_t evidence_wanted_ms(enum step_state state,
				  const struct step_facts *facts,
				  int64_t now_ms)
{
	const int64_t deadline_ms = timeline_deadline_ms(&facts->history);
	const bool is_true = has_true_evidence(facts, now_ms);

	if (state == STEP_OVERDUE)
		return is_true ? NEVER_MS : now_ms;
	if (state != STEP_RESISTING)
		return NEVER_MS;
	if (facts->evidence.status == EVIDENCE_NONE)
		return first_evidence_ms(facts);
	/* The record at the deadline needs evidence from shortly before it. */
	if (is_true &&
	    facts->evidence.asked_ms >= deadline_ms - EVIDENCE_FRESH_MS)
		return NEVER_MS;
	return deadline_ms - EVIDENCE_LEAD_MS;
}

/* A step has one request at a time, and makes a pause between two of them. */
static int64_t ask_ms(enum step_state state, const struct step_facts *facts,
		      int64_t now_ms)
{
	if (facts->evidence.is_awaited)
		return NEVER_MS;
	return MAX(evidence_wanted_ms(state, facts, now_ms),
		   facts->evidence.asked_ms + EVIDENCE_RETRY_MS);
}

/* When the record is made although there is no true evidence, or NEVER_MS. */
static int64_t record_briefly_ms(enum step_state state,
				 const struct step_facts *facts)
{
	return state == STEP_OVERDUE ? facts->state_ms + EVIDENCE_WAIT_MS :
				       NEVER_MS;
}

/* The action that is due. */

/* Beside another proctrack plugin, the janitor does not end steps. */
static bool only_holds_are_ours(const struct step_facts *facts)
{
	return facts->has_other_proctrack && facts->cgroup == CGROUP_OWN;
}

static bool is_kill_due(const struct step_facts *facts, bool of_helpers,
			int64_t now_ms)
{
	const struct step_history *history = &facts->history;
	const bool helpers_are_due =
		now_ms >= timeline_helpers_ms(history, now_ms);

	if (now_ms < timeline_kill_ms(history) || of_helpers != helpers_are_due)
		return false;
	/* The helpers' first SIGKILL does not wait for the next repeat. */
	return now_ms >= facts->next_kill_ms ||
	       (of_helpers && !history->killed_helpers);
}

/*
 * Once the later run has been killed too, nothing tells which run a dying
 * process belongs to. All of them then count as the later run's, so that none
 * drains the node before its own timeout is over. There are two exceptions. An
 * earlier run that is on record as unkillable keeps its drain. And while the
 * earlier slurmstepd lives, its timer may still fire.
 */
static bool must_hand_over(const struct step_facts *facts)
{
	return facts->cgroup == CGROUP_TAKEN_OVER &&
	       facts->later_run_is_killed && !facts->report.recorded &&
	       facts->history.stepd_gone_ms;
}

/* Evidence that comes too late for the record still goes to the log. */
static bool is_record_due(enum step_state state, const struct step_facts *facts,
			  int64_t now_ms)
{
	if (state == STEP_OVERDUE)
		return has_true_evidence(facts, now_ms);
	return life_is_unkillable(state) &&
	       facts->evidence.status == EVIDENCE_NEW;
}

static bool is_program_due(enum step_state state,
			   const struct step_facts *facts, int64_t now_ms)
{
	return life_is_unkillable(state) && is_time_to_drain(facts, now_ms) &&
	       facts->site_has_program && !facts->report.program_ms &&
	       !facts->report.ran_program;
}

static bool is_due(enum step_action action, enum step_state state,
		   const struct step_facts *facts, int64_t now_ms)
{
	const struct step_history *history = &facts->history;
	/*
	 * A cgroup that has been taken over is signalled or removed only for
	 * the later run.
	 */
	const bool owns_cgroup = facts->cgroup == CGROUP_OWN;
	const bool has_cgroup = facts->cgroup != CGROUP_LOST;
	const bool may_report = sees_survivors_again(facts);
	const bool has_new_early_evidence =
		may_report && state == STEP_RESISTING &&
		facts->evidence.status == EVIDENCE_NEW;

	switch (action) {
	case ACTION_RELEASE_HOLDS:
		return owns_cgroup && history->stepd_gone_ms;
	case ACTION_NOTE_JOB_OVER:
		return owns_cgroup && history->job_over_ms;
	case ACTION_LIFT_THROTTLE:
		return owns_cgroup && history->job_over_ms &&
		       !history->stepd_gone_ms;
	case ACTION_TERMINATE:
		return owns_cgroup && now_ms >= timeline_term_ms(history);
	case ACTION_KILL_HELPERS_TOO:
		return owns_cgroup && is_kill_due(facts, true, now_ms);
	case ACTION_KILL:
		return owns_cgroup && is_kill_due(facts, false, now_ms);
	case ACTION_HAND_OVER:
		return must_hand_over(facts);
	case ACTION_LOOK:
		return has_cgroup && now_ms >= timeline_look_ms(history);
	case ACTION_RECORD_EXIT:
		return life_has_survivors(state) &&
		       facts->survivors.finding == FOUND_NOTHING;
	case ACTION_LOG_EVIDENCE:
		return has_new_early_evidence && !facts->report.logged_early;
	case ACTION_RENEW_SUMMARY:
		return has_new_early_evidence;
	case ACTION_RECORD:
		return may_report && is_record_due(state, facts, now_ms);
	case ACTION_ASK_FOR_EVIDENCE:
		return may_report && now_ms >= ask_ms(state, facts, now_ms);
	case ACTION_RECORD_BRIEFLY:
		return may_report && now_ms >= record_briefly_ms(state, facts);
	case ACTION_PREPARE_REASON:
		return may_report && after_look_ms(facts, now_ms) >=
					     timeline_reason_ms(history);
	case ACTION_NOTE_FINDINGS:
		return owns_cgroup && facts->has_looked;
	case ACTION_NOTE_DRAINED:
		return state == STEP_DRAINED &&
		       now_ms >= timeline_deadline_ms(history);
	case ACTION_RUN_PROGRAM:
		return is_program_due(state, facts, now_ms);
	case ACTION_REMOVE:
		return state == STEP_ABANDONED;
	case ACTION_END_EARLIER_RUN:
		return facts->cgroup == CGROUP_TAKEN_OVER &&
		       facts->survivors.finding == FOUND_NOTHING;
	case ACTION_AWAIT_STEPD:
		return state == STEP_GONE && facts->report.has_reason;
	case ACTION_NONE:
	case ACTION_COUNT:
		break;
	}
	return false;
}

/* The first action that is due, of those that follow the last one done. */
static enum step_action next_action(enum step_state state,
				    const struct step_facts *facts,
				    int64_t now_ms)
{
	const enum step_action end = only_holds_are_ours(facts) ?
					     ACTION_RELEASE_HOLDS + 1 :
					     ACTION_COUNT;

	for (enum step_action action = facts->last_action + 1; action < end;
	     action++)
		if (is_due(action, state, facts, now_ms))
			return action;
	return ACTION_NONE;
}

/* The next turn. */

/* The earliest of these times that is after now_ms. */
static int64_t earliest_ms(const int64_t *times_ms, size_t count,
			   int64_t now_ms)
{
	int64_t next_ms = NEVER_MS;

	for (size_t i = 0; i < count; i++)
		if (times_ms[i] > now_ms)
			next_ms = MIN(next_ms, times_ms[i]);
	return next_ms;
}

static int64_t next_report_ms(enum step_state state,
			      const struct step_facts *facts, int64_t now_ms)
{
	const int64_t times_ms[] = { ask_ms(state, facts, now_ms),
				     record_briefly_ms(state, facts),
				     timeline_reason_ms(&facts->history) };

	if (sees_survivors_again(facts))
		return earliest_ms(times_ms, COUNT_OF(times_ms), now_ms);
	if (sees_survivors(facts))
		return MAX(first_evidence_ms(facts),
			   facts->survivors.seen_ms + EVIDENCE_RETRY_MS);
	return NEVER_MS;
}

/* For a running step every one of these is NEVER_MS, so it costs no wake-up. */
static int64_t next_turn_ms(enum step_state state,
			    const struct step_facts *facts, int64_t now_ms)
{
	const struct step_history *history = &facts->history;
	const bool has_survivors = life_has_survivors(state);
	const bool is_killing = facts->cgroup == CGROUP_OWN &&
				now_ms >= timeline_kill_ms(history);
	const int64_t times_ms[] = {
		timeline_term_ms(history),
		timeline_kill_ms(history),
		is_killing ? facts->next_kill_ms : NEVER_MS,
		timeline_helpers_ms(history, now_ms),
		timeline_look_ms(history),
		next_report_ms(state, facts, now_ms),
		has_survivors ? timeline_deadline_ms(history) : NEVER_MS,
		has_survivors ? timeline_drain_ms(history) : NEVER_MS,
		timeline_abandoned_ms(history),
	};

	if (state == STEP_GONE || only_holds_are_ours(facts))
		return NEVER_MS;
	return earliest_ms(times_ms, COUNT_OF(times_ms), now_ms);
}

struct life_decision life_decide(enum step_state state,
				 const struct step_facts *facts, int64_t now_ms)
{
	struct life_decision next = { .state = next_state(state, facts, now_ms),
				      .next_turn_ms = NEVER_MS };
	struct step_facts in_next_state = *facts;

	next.state_ms = next.state == state ? facts->state_ms :
					      after_look_ms(facts, now_ms);
	in_next_state.state_ms = next.state_ms;
	next.action = next_action(next.state, &in_next_state, now_ms);
	if (next.action == ACTION_NONE)
		next.next_turn_ms =
			next_turn_ms(next.state, &in_next_state, now_ms);
	return next;
}
