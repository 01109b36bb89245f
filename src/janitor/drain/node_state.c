/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading and writing the node's state at the controller. */
#include "janitor/drain/node_state.h"

#include <inttypes.h>
#include <string.h>

#include "common/cgroup/thresholds.h"
#include "common/util/clock.h"
#include "janitor/drain/state_file.h"
#include "janitor/drain/thresholds.h"
#include "janitor/forked_call.h"
#include "janitor/slurm/controller.h"
#include "janitor/steps/thresholds.h"
#include "janitor/thresholds.h"

/* One call to the controller. A child process makes it, and fills this in. */
struct node_request {
	char node[256];
	enum drain_move move; /* DRAIN_NOTHING for a read */
	enum node_change change; /* what a write does to the node's flags */
	/* A read puts its answer here. A write takes its reason from here. */
	struct drain_view view;
	int64_t answered_ms; /* when the call returned */
};

struct node_state {
	struct janitor_state state; /* what the state file keeps */
	struct forked_call call;
	/*
	 * How many pauses back_off() has made in a row. They grow longer, up to
	 * a cap. A read that leaves nothing to do resets this.
	 */
	uint32_t failures;
	int64_t not_before_ms; /* the end of the present pause */
	/* The time of the latest read that found Slurm's reason. */
	int64_t slurms_reason_ms;
	/* The latest reason of a blamed step that still had survivors. */
	char blamed_reason[DRAIN_REASON_SIZE];
	/* True from the decision on a write until a read shows its result. */
	bool must_check_write;
	/*
	 * True if the last read found nothing stuck and a drain that AutoResume
	 * may lift, but the node was held (see rule.h) or Enforce is off.
	 */
	bool resume_is_held;
	/* True if only Enforce=no kept the last read from causing a resume. */
	bool recorded_would_resume;
};

struct node_state *node_state_create(const struct context *context)
{
	struct node_state *node = calloc(1, sizeof(*node));
	int rc;

	if (!node)
		return NULL;
	rc = state_load(&node->state, context->config.spool_dir);
	if (rc < 0)
		report_log(context->reporter, REPORT_ERROR,
			   "cannot read %s/" STATE_FILE
			   ": %s. A drain from before this start will not be "
			   "resumed.",
			   context->config.spool_dir, error_word(rc).str);
	node->must_check_write = node->state.unrecorded != DRAIN_NOTHING;
	return node;
}

void node_state_destroy(struct node_state *node, const struct context *context)
{
	if (node)
		forked_call_abandon(&node->call, context);
	free(node);
}

static bool auto_resumes(const struct context *context)
{
	return context->config.settings.value[SETTING_AUTO_RESUME];
}

/* This runs in the child process. */
static int send_request(void *data)
{
	struct node_request *request = data;
	int rc = request->move == DRAIN_NOTHING ?
			 controller_view_node(request->node, &request->view) :
			 controller_change_node(request->node, request->change,
						request->view.reason);

	request->answered_ms = clock_now_ms();
	return rc;
}

/* Make a pause before the next read. */
static void back_off(struct node_state *node, int64_t cap_ms)
{
	node->not_before_ms = forked_call_retry_ms(&node->failures, cap_ms);
}

/* Try again after a pause. Log the failure, unless it follows another pause. */
static void handle_failure(struct node_state *node,
			   const struct context *context, enum drain_move move,
			   int rc)
{
	if (!node->failures)
		report_log(context->reporter, REPORT_ERROR,
			   "cannot %s the state of %s at the controller (%s); "
			   "will keep trying",
			   move == DRAIN_NOTHING ? "read" : "change",
			   context->config.node, controller_error(rc));
	back_off(node, RETRY_DRAIN_CAP_MS);
}

static const char *reason_for(const struct node_state *node,
			      enum drain_move move)
{
	const struct drain_history *history = &node->state.history;

	return move == DRAIN_WRITE_FOREIGN ? history->foreign : history->ours;
}

/* What a write for this move does to the node's flags. */
static enum node_change change_for(const struct node_state *node,
				   enum drain_move move)
{
	if (move == DRAIN_UNDRAIN)
		return NODE_UNDRAIN;
	if (move == DRAIN_WRITE_FOREIGN && node->state.history.foreign_failing)
		return NODE_FAIL;
	return NODE_DRAIN;
}

/* Start the write for this move, or a read if the move is DRAIN_NOTHING. */
static void start_call(struct node_state *node, const struct context *context,
		       enum drain_move move)
{
	struct node_request request = {
		.move = move,
		.change = change_for(node, move),
	};
	int rc;

	text_copy(request.node, sizeof(request.node), context->config.node);
	text_copy(request.view.reason, sizeof(request.view.reason),
		  reason_for(node, move));
	rc = forked_call_start(&node->call, context, send_request, &request,
			       sizeof(request));
	if (rc < 0)
		handle_failure(node, context, move, rc);
}

static void save_state(const struct node_state *node,
		       const struct context *context)
{
	int rc = state_save(&node->state, context->config.spool_dir);

	if (rc < 0)
		report_log(context->reporter, REPORT_ERROR,
			   "cannot write %s/" STATE_FILE ": %s",
			   context->config.spool_dir, error_word(rc).str);
}

/* The state file does not keep the node's name, so this fills it in. */
static struct json_object *create_event(const char *kind,
					const struct event_source *step,
					const struct context *context)
{
	struct event_source source = *step;

	text_copy(source.node, sizeof(source.node), context->config.node);
	return event_create(kind, &source);
}

static void record_would_resume(const struct node_state *node,
				const struct context *context)
{
	struct text message = { 0 };
	struct json_object *event;

	text_add(&message,
		 "nothing is stuck any more: %s would have been resumed, but "
		 "Enforce=no",
		 context->config.node);
	event = create_event("resume_due", &node->state.source, context);
	field_set_text(event, "action", "would_resume");
	report_event(context->reporter, REPORT_INFO, event, message.str);
}

/* Ask the rule for a move. Under Enforce=no, a resume is only recorded. */
static enum drain_move decide_move(struct node_state *node,
				   const struct context *context,
				   const struct drain_need *need,
				   const struct drain_view *view)
{
	struct drain_history *history = &node->state.history;
	/*
	 * The line below is logged once for a drain: when our reason is first
	 * written, or when the drain stops being one that may be lifted.
	 */
	bool may_be_news = !*history->ours || history->was_in_service;
	enum drain_move move =
		drain_decide(history, view, need, clock_wall_ms());

	if (move == DRAIN_WRITE_OURS && need->auto_resume && may_be_news &&
	    !history->was_in_service)
		report_log(context->reporter, REPORT_INFO,
			   "%s will not be resumed automatically: its state "
			   "just before Slurm drained it is not known",
			   context->config.node);
	node->recorded_would_resume =
		move == DRAIN_UNDRAIN &&
		!context->config.settings.value[SETTING_ENFORCE];
	if (!node->recorded_would_resume)
		return move;
	record_would_resume(node, context);
	return DRAIN_NOTHING;
}

/* When a still_drained record is next due, or NEVER_MS. */
static int64_t reminder_ms(const struct node_state *node,
			   const struct stuck_steps *stuck_steps)
{
	if (!stuck_steps->blamed_has_survivors || !*node->state.history.ours)
		return NEVER_MS;
	return schedule_reminder_ms(stuck_steps->overdue_ms,
				    node->state.reminded_ms);
}

static void record_still_drained(struct node_state *node,
				 const struct context *context,
				 const struct stuck_steps *stuck_steps)
{
	int64_t duration_ms = node->call.asked_ms - stuck_steps->overdue_ms;
	struct text message = { 0 };
	struct json_object *event;

	node->state.reminded_ms = node->call.asked_ms;
	text_add(&message, "%s is still drained after %" PRId64 " min: %s",
		 context->config.node, duration_ms / (60 * SECOND_MS),
		 node->state.history.ours);
	event = create_event("still_drained", stuck_steps->source, context);
	field_set_number(event, "duration_ms", (uint64_t)duration_ms);
	field_set_text(event, "reason", node->state.history.ours);
	field_set_text(event, "cause", stuck_steps->cause);
	report_event(context->reporter, REPORT_INFO, event, message.str);
}

/*
 * Make the drain or resume record for a move that is known to have been made.
 */
static void record_move(struct node_state *node, const struct context *context)
{
	const enum drain_move move = node->state.unrecorded;
	const char *written = reason_for(node, move);
	bool resumed = move == DRAIN_UNDRAIN;
	bool foreign = move == DRAIN_WRITE_FOREIGN;
	struct text message = { 0 };
	char reason[TEXT_SIZE / 2];
	struct json_object *event;

	/* A foreign reason may have control characters. Ours has none. */
	if (foreign)
		text_clean(reason, sizeof(reason), written, strlen(written));
	else
		text_copy(reason, sizeof(reason), written);
	if (resumed)
		text_add(&message,
			 "resumed %s: nothing is stuck any more. Its reason "
			 "was: %s",
			 context->config.node, reason);
	else if (foreign)
		text_add(&message,
			 "%s stays out of service for the reason that it had "
			 "before: %s",
			 context->config.node, reason);
	else
		text_add(&message, "drained %s: %s", context->config.node,
			 reason);
	event = create_event(resumed ? "resume" : "drain", &node->state.source,
			     context);
	field_set_text(event, "reason", reason);
	if (!resumed)
		field_set_flag(event, "foreign", foreign);
	report_event(context->reporter, resumed ? REPORT_INFO : REPORT_ERROR,
		     event, message.str);
	node->state.unrecorded = DRAIN_NOTHING;
}

/*
 * Whether the view shows that the unrecorded move has been made. A write can
 * work and yet get no record, if the controller's answer is lost or the janitor
 * dies.
 */
static bool shows_unrecorded_move(const struct node_state *node,
				  const struct drain_view *view)
{
	const enum drain_move move = node->state.unrecorded;

	if (move == DRAIN_UNDRAIN)
		return !view->drained;
	return move != DRAIN_NOTHING &&
	       !strcmp(view->reason, reason_for(node, move));
}

/* Decide on a move from a fresh view, save the state, and start that move. */
static void act_on_read(struct node_state *node, struct context *context,
			const struct stuck_steps *stuck_steps,
			struct read_schedule *schedule,
			const struct drain_view *view)
{
	const struct drain_need need = {
		.reason = stuck_steps->reason,
		.must_drain = stuck_steps->must_drain && stuck_steps->reason,
		.stuck = stuck_steps->stuck,
		.in_burst = schedule_in_burst(schedule, node->call.asked_ms),
		.auto_resume = auto_resumes(context),
	};
	enum drain_move move;
	bool nothing_is_pending;

	if (shows_unrecorded_move(node, view))
		record_move(node, context);
	move = decide_move(node, context, &need, view);
	node->state.unrecorded = move;
	/* The record of a resume names the step that the drain was for. */
	if (stuck_steps->source && move != DRAIN_NOTHING &&
	    move != DRAIN_UNDRAIN)
		node->state.source = *stuck_steps->source;
	/* A reminder needs a read which shows that our reason still stands. */
	if (stuck_steps->source && move == DRAIN_NOTHING &&
	    !drain_is_slurms(view) &&
	    node->call.asked_ms >= reminder_ms(node, stuck_steps))
		record_still_drained(node, context, stuck_steps);
	/* Save before the write, so that the next janitor knows our reason. */
	save_state(node, context);
	schedule->read_ms = node->call.asked_ms;
	if (view->drained || view->failing)
		context->drained_ms = schedule->read_ms;
	if (drain_is_slurms(view))
		node->slurms_reason_ms = schedule->read_ms;
	else
		schedule->explained_ms = schedule->read_ms;
	node->must_check_write = move != DRAIN_NOTHING;
	nothing_is_pending =
		move == DRAIN_NOTHING && !need.stuck && !need.in_burst;
	node->resume_is_held = nothing_is_pending && need.auto_resume &&
			       drain_is_resumable(&node->state.history);
	if (node->must_check_write)
		start_call(node, context, move);
	/* Nothing tells when the node stops being held, so keep reading. */
	else if (node->resume_is_held)
		back_off(node, RETRY_CAP_MS);
	else
		node->failures = 0;
}

/* Act on the call if it has ended. Returns false if it is still under way. */
static bool collect_call(struct node_state *node, struct context *context,
			 const struct stuck_steps *stuck_steps,
			 struct read_schedule *schedule)
{
	struct node_request request;
	int rc = forked_call_collect(&node->call, context, &request);

	if (rc == -EINPROGRESS)
		return false;
	if (rc < 0) {
		handle_failure(node, context, request.move, rc);
	} else if (request.move != DRAIN_NOTHING) {
		/*
		 * The write has worked. Pause before the read that checks it.
		 * If some other program keeps changing the node's state too,
		 * the two would otherwise overwrite each other as fast as they
		 * can.
		 */
		back_off(node, RETRY_DRAIN_CAP_MS);
		schedule->explained_ms = schedule->read_ms;
		record_move(node, context);
		save_state(node, context);
	} else if (clock_now_ms() - request.answered_ms <= READ_LIFE_MS) {
		/*
		 * An older answer is dropped, which leaves its read still due.
		 */
		act_on_read(node, context, stuck_steps, schedule,
			    &request.view);
	}
	return true;
}

/*
 * The time between reads while the UnkillableStepProgram that was started at
 * program_ms may be running. It is longer once Slurm's reason has been seen
 * since that start.
 */
static int64_t program_poll_ms(const struct node_state *node,
			       int64_t program_ms)
{
	return node->slurms_reason_ms < program_ms ? READ_CLOSELY_MS :
						     READ_LOOSELY_MS;
}

/* When the node's state should next be read, or NEVER_MS. */
static int64_t next_read_ms(const struct node_state *node,
			    const struct context *context,
			    const struct stuck_steps *stuck_steps,
			    const struct read_schedule *schedule)
{
	const struct drain_history *history = &node->state.history;
	/* A long gap between reads would cost the node its automatic resume. */
	bool closely = auto_resumes(context) && history->was_in_service;
	bool in_burst = schedule_in_burst(schedule, clock_now_ms());
	/* Whether the node has been seen drained or failing in this burst. */
	bool seen_drained = context->drained_ms >= schedule->first_ms;
	/*
	 * Whether a read would lead to a resume, if the node has not changed.
	 * Under Enforce=no, one resume_due record is enough.
	 */
	bool can_resume = closely && !stuck_steps->stuck && !in_burst &&
			  !node->recorded_would_resume &&
			  drain_is_resumable(history);
	/* The reads around Slurm's timers, and those that were asked for. */
	int64_t due_ms = schedule_next_read_ms(schedule, closely);

	/*
	 * Read before each still_drained record, because somebody may have
	 * resumed the node or given it another reason.
	 */
	if (reminder_ms(node, stuck_steps) > schedule->read_ms)
		due_ms = MIN(due_ms, reminder_ms(node, stuck_steps));
	/*
	 * Read at once to check a write, to resume the node, or to drain it. A
	 * drain can wait for the end of a burst in which the node has already
	 * been seen drained, or else each step of the burst would cost a read.
	 */
	if (node->must_check_write || can_resume ||
	    (stuck_steps->must_drain && !(in_burst && seen_drained)))
		due_ms = 0;
	/*
	 * Slurm's timer drains the node only when UnkillableStepProgram has
	 * ended, and no event tells of that. Poll for as long as the program
	 * may run.
	 */
	if (stuck_steps->program_ms &&
	    schedule->read_ms < stuck_steps->program_ms + PROGRAM_WATCH_MS) {
		int64_t poll_ms =
			program_poll_ms(node, stuck_steps->program_ms);

		due_ms = MIN(due_ms, schedule->read_ms + poll_ms);
	}
	/* Even an urgent read waits for the end of a pause. */
	return MAX(due_ms, node->not_before_ms);
}

int64_t node_state_run_due(struct node_state *node, struct context *context,
			   const struct stuck_steps *stuck_steps,
			   struct read_schedule *schedule)
{
	int64_t now_ms = clock_now_ms();
	int64_t due_ms;

	/*
	 * The pause after a held resume grows to minutes. Cut it short if a
	 * step is stuck again, so that the reads around its timer are on time.
	 */
	if (node->resume_is_held && stuck_steps->stuck) {
		node->resume_is_held = false;
		node->not_before_ms = 0;
		node->failures = 0;
	}
	/*
	 * The reason that the node should have is a new one, for example
	 * because the step that it named has exited. A read will lead to the
	 * write. Put that read off a little: when one step of many exits, the
	 * others are often about to.
	 */
	if (stuck_steps->blamed_has_survivors &&
	    strcmp(stuck_steps->reason, node->blamed_reason) != 0) {
		text_copy(node->blamed_reason, sizeof(node->blamed_reason),
			  stuck_steps->reason);
		schedule_want_read(schedule, now_ms + SETTLE_MS);
	}
	/*
	 * An answer can change what the steps need. Return 0 after one, so that
	 * the caller gathers them again before the next call is chosen.
	 */
	if (node->call.child) {
		bool has_ended =
			collect_call(node, context, stuck_steps, schedule);

		return has_ended ? 0 : NEVER_MS;
	}
	due_ms = next_read_ms(node, context, stuck_steps, schedule);
	if (due_ms <= now_ms) {
		start_call(node, context, DRAIN_NOTHING);
		return 0;
	}
	/*
	 * Before Slurm 23.11, the janitor learns of a reconfigure only when it
	 * wakes. While there is a drain that it could lift, it wakes every
	 * JANITOR_POLL_MS in case AutoResume has been turned on. That wake-up
	 * makes no call to the controller.
	 */
	if (context->config.reloads_in_place &&
	    drain_is_resumable(&node->state.history))
		return MIN(due_ms, now_ms + JANITOR_POLL_MS);
	return due_ms;
}
