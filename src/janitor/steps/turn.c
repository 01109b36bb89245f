/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One turn of a step: learn its facts, and carry out what is due. */
#include "janitor/steps/turn.h"

#include "common/cgroup/hold.h"
#include "common/util/clock.h"
#include "janitor/steps/cleanup.h"
#include "janitor/steps/stuck_report.h"
#include "janitor/steps/survivors.h"
#include "janitor/steps/thresholds.h"
#include "janitor/steps/unkillable_program.h"
#include "janitor/thresholds.h"

static void look(struct turn *turn)
{
	struct step_facts *facts = &turn->step->facts;

	survivors_look(turn);
	facts->has_looked = true;
	if (facts->survivors.finding == FOUND_SURVIVORS)
		stuck_report_add_sighting(turn);
}

static void note_drained(const struct turn *turn)
{
	struct earlier_run_note note;

	turn->step->facts.report.drained = true;
	if (turn->step->facts.cgroup == CGROUP_OWN) {
		notes_mark(turn->cg, MARK_DRAINED);
		return;
	}
	/*
	 * The marks of a cgroup that has been taken over are the later run's.
	 */
	note = notes_read_earlier_run(turn->cg);
	if (!note.killed_ms || note.drained_ms)
		return;
	note.drained_ms = clock_now_ms();
	notes_write_earlier_run(turn->cg, &note);
}

static void run_program(const struct turn *turn)
{
	struct tracked_step *step = turn->step;

	step->facts.report.ran_program = true;
	/*
	 * slurmstepd may have started it just now. Whoever marks it first wins.
	 */
	if (step->facts.cgroup != CGROUP_OWN ||
	    notes_mark(turn->cg, MARK_PROGRAM) != -EEXIST)
		unkillable_program_run(turn->context, step);
}

static void end_earlier_run(const struct turn *turn)
{
	notes_clear_earlier_run(turn->cg);
	tracked_step_lose_cgroup(turn->step, turn->context);
}

static void await_stepd(const struct turn *turn)
{
	struct tracked_step *step = turn->step;

	tracked_step_learn_of_stepd(step, turn->context);
	if (step->stepd_fd < 0)
		tracked_step_due_by(step, clock_now_ms() + JANITOR_POLL_MS);
}

/*
 * Nothing here plans a retry. An action that needs another turn, after a
 * failure or in order to poll, must ask for it by itself.
 */
static void carry_out(struct turn *turn, enum step_action action)
{
	switch (action) {
	case ACTION_RELEASE_HOLDS:
		hold_end(turn->cg);
		break;
	case ACTION_NOTE_JOB_OVER:
		cleanup_note_job_over(turn);
		break;
	case ACTION_LIFT_THROTTLE:
		cleanup_lift_throttle(turn);
		break;
	case ACTION_TERMINATE:
		cleanup_terminate(turn);
		break;
	case ACTION_KILL_HELPERS_TOO:
		cleanup_kill(turn, REACH_HELPERS_TOO);
		break;
	case ACTION_KILL:
		cleanup_kill(turn, REACH_JOB);
		break;
	case ACTION_HAND_OVER:
		stuck_report_forget_survivors(turn->step);
		end_earlier_run(turn);
		break;
	case ACTION_LOOK:
		look(turn);
		break;
	case ACTION_RECORD_EXIT:
		stuck_report_record_exit(turn);
		break;
	case ACTION_LOG_EVIDENCE:
		stuck_report_log_evidence(turn);
		break;
	case ACTION_RENEW_SUMMARY:
		stuck_report_renew_summary(turn);
		break;
	case ACTION_RECORD:
		stuck_report_record(turn);
		break;
	case ACTION_ASK_FOR_EVIDENCE:
		stuck_report_ask_for_evidence(turn);
		break;
	case ACTION_RECORD_BRIEFLY:
		stuck_report_record_briefly(turn);
		break;
	case ACTION_PREPARE_REASON:
		stuck_report_prepare_reason(turn);
		break;
	case ACTION_NOTE_FINDINGS:
		stuck_report_write_notes(turn);
		break;
	case ACTION_NOTE_DRAINED:
		note_drained(turn);
		break;
	case ACTION_RUN_PROGRAM:
		run_program(turn);
		break;
	case ACTION_REMOVE:
		cleanup_remove(turn);
		break;
	case ACTION_END_EARLIER_RUN:
		end_earlier_run(turn);
		break;
	case ACTION_AWAIT_STEPD:
		await_stepd(turn);
		break;
	case ACTION_NONE:
	case ACTION_COUNT:
		break;
	}
}

static void enter_state(const struct turn *turn, enum step_state state)
{
	struct tracked_step *step = turn->step;

	if (state == step->state)
		return;
	/* A step that had gone before it could be read has no name. */
	if (step->found_ms)
		report_log(turn->context->reporter, REPORT_DEBUG,
			   "step %s is now %s, and was %s",
			   event_step_word(&step->source).str,
			   life_state_name(state),
			   life_state_name(step->state));
	step->state = state;
}

static void do_what_is_due(struct turn *turn)
{
	const int64_t now_ms = clock_now_ms();
	struct tracked_step *step = turn->step;
	struct life_decision next;

	step->facts.last_action = ACTION_NONE;
	step->facts.has_looked = false;
	do {
		next = life_decide(step->state, &step->facts, now_ms);
		enter_state(turn, next.state);
		step->facts.state_ms = next.state_ms;
		carry_out(turn, next.action);
		step->facts.last_action = next.action;
	} while (next.action != ACTION_NONE);
	tracked_step_due_by(step, next.next_turn_ms);
}

bool turn_take(struct tracked_step *step, const struct context *context)
{
	struct turn turn = { .step = step, .context = context };
	enum learning learning;

	step->due_ms = NEVER_MS;
	learning = tracked_step_learn(&turn);
	if (learning == LEARNING_DONE)
		do_what_is_due(&turn);
	else if (learning == LEARNING_FAILED)
		tracked_step_due_by(step, clock_now_ms() + SECOND_LOOK_MS);
	else
		step->due_ms = 0;
	pidlist_clear(&turn.survivors);
	stepcg_close(turn.cg);
	return learning == LEARNING_REPLACED;
}
