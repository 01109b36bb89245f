/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one writer of the node's state. */
#include "janitor/node_state.h"

#include <inttypes.h>
#include <string.h>

#include "common/thresholds.h"
#include "common/slurm/controller.h"
#include "common/util/clock.h"
#include "janitor/forked_call.h"
#include "janitor/state_file.h"

struct request {
	char node[256];
	enum drain_move move; /* DRAIN_NOTHING for a read */
	enum node_change change;
	struct drain_view view; /* what was read, or the reason to write */
	int64_t answered_ms;
};

struct node_state {
	struct janitor_state state;
	struct forked_call call;
	uint32_t setbacks;
	int64_t not_before_ms;
	int64_t slurms_ms; /* the latest read that found Slurm's own reason */
	char blamed[DRAIN_REASON_SIZE]; /* the latest reason that was needed */
	bool unsettled; /* a call has not been seen to have worked */
	bool resume_is_held;
	bool told_would_resume; /* under Enforce=no */
};

struct node_state *node_state_create(const struct context *context)
{
	struct node_state *node = calloc(1, sizeof(*node));
	int rc;

	if (!node)
		return NULL;
	rc = state_load(&node->state, context->site.spool_dir);
	if (rc < 0)
		report_log(context->reporter, REPORT_ERROR,
			   "cannot read %s/" STATE_FILE
			   ": %s. A drain from before this start will not be "
			   "resumed.",
			   context->site.spool_dir, error_word(rc).str);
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
	return context->site.settings.value[SETTING_AUTO_RESUME];
}

static int send_request(void *data)
{
	struct request *request = data;
	int rc = request->move == DRAIN_NOTHING ?
			 controller_view_node(request->node, &request->view) :
			 controller_change_node(request->node, request->change,
						request->view.reason);

	request->answered_ms = clock_now_ms();
	return rc;
}

static void back_off(struct node_state *node, int64_t cap_ms)
{
	node->not_before_ms = forked_call_retry_ms(&node->setbacks, cap_ms);
}

static void note_failure(struct node_state *node, const struct context *context,
			 enum drain_move move, int rc)
{
	if (!node->setbacks)
		report_log(context->reporter, REPORT_ERROR,
			   "cannot %s the state of %s at the controller (%s); "
			   "will keep trying",
			   move == DRAIN_NOTHING ? "read" : "change",
			   context->site.node, controller_error(rc));
	back_off(node, RETRY_DRAIN_CAP_MS);
}

static void start(struct node_state *node, const struct context *context,
		  enum drain_move move)
{
	const struct drain_history *history = &node->state.history;
	bool foreign = move == DRAIN_WRITE_FOREIGN;
	struct request request = {
		.move = move,
		.change = move == DRAIN_UNDRAIN		      ? NODE_UNDRAIN :
			  foreign && history->foreign_failing ? NODE_FAIL :
								NODE_DRAIN,
	};
	int rc;

	text_copy(request.node, sizeof(request.node), context->site.node);
	text_copy(request.view.reason, sizeof(request.view.reason),
		  foreign ? history->foreign : history->ours);
	rc = forked_call_start(&node->call, context, send_request, &request,
			       sizeof(request));
	if (rc < 0)
		note_failure(node, context, move, rc);
}

static void store(const struct node_state *node, const struct context *context)
{
	int rc = state_save(&node->state, context->site.spool_dir);

	if (rc < 0)
		report_log(context->reporter, REPORT_ERROR,
			   "cannot write %s/" STATE_FILE ": %s",
			   context->site.spool_dir, error_word(rc).str);
}

static enum drain_move decide(struct node_state *node,
			      const struct context *context,
			      const struct drain_need *need,
			      const struct drain_view *view)
{
	struct drain_history *history = &node->state.history;
	bool could_resume = !*history->ours || history->was_in_service;
	enum drain_move move =
		drain_decide(history, view, need, clock_wall_ms());

	if (move == DRAIN_WRITE_OURS && need->auto_resume && could_resume &&
	    !history->was_in_service)
		report_log(context->reporter, REPORT_INFO,
			   "%s will not be resumed automatically: its state "
			   "just before Slurm drained it is not known",
			   context->site.node);
	node->told_would_resume =
		move == DRAIN_UNDRAIN &&
		!context->site.settings.value[SETTING_ENFORCE];
	if (!node->told_would_resume)
		return move;
	report_log(context->reporter, REPORT_INFO,
		   "nothing is stuck any more: %s would have been resumed, but "
		   "Enforce=no",
		   context->site.node);
	return DRAIN_NOTHING;
}

/* When a still_drained record is next due, or NEVER_MS. */
static int64_t reminder_ms(const struct node_state *node,
			   const struct node_needs *needs)
{
	if (!needs->reason_is_stuck || !*node->state.history.ours)
		return NEVER_MS;
	return node_reads_reminder_ms(needs->overdue_ms,
				      node->state.reminded_ms);
}

static void remind(struct node_state *node, const struct context *context,
		   const struct node_needs *needs)
{
	struct event_source source = *needs->source;
	int64_t duration_ms = node->call.asked_ms - needs->overdue_ms;
	struct text message = { 0 };
	struct json_object *event;

	node->state.reminded_ms = node->call.asked_ms;
	text_copy(source.node, sizeof(source.node), context->site.node);
	text_add(&message, "%s is still drained after %" PRId64 " min: %s",
		 source.node, duration_ms / (60 * SECOND_MS),
		 node->state.history.ours);
	event = event_create("still_drained", &source);
	event_set_number(event, "duration_ms", (uint64_t)duration_ms);
	event_set_text(event, "reason", node->state.history.ours);
	event_set_text(event, "cause", needs->cause);
	report_event(context->reporter, REPORT_INFO, event, message.str);
}

static void after_read(struct node_state *node, struct context *context,
		       const struct node_needs *needs, struct node_reads *reads,
		       const struct drain_view *view)
{
	const struct drain_need need = {
		.reason = needs->reason,
		.must_drain = needs->must_drain && needs->reason,
		.stuck = needs->stuck,
		.in_burst = node_reads_in_burst(reads, node->call.asked_ms),
		.auto_resume = auto_resumes(context),
	};
	enum drain_move move = decide(node, context, &need, view);

	if (needs->source && move != DRAIN_NOTHING && move != DRAIN_UNDRAIN)
		node->state.source = *needs->source;
	if (needs->source && move == DRAIN_NOTHING && !drain_is_slurms(view) &&
	    node->call.asked_ms >= reminder_ms(node, needs))
		remind(node, context, needs);
	store(node, context);
	reads->read_ms = node->call.asked_ms;
	if (view->drained || view->failing)
		context->drained_ms = reads->read_ms;
	if (drain_is_slurms(view))
		node->slurms_ms = reads->read_ms;
	node->unsettled = move != DRAIN_NOTHING;
	node->resume_is_held = !node->unsettled && !need.stuck &&
			       !need.in_burst && need.auto_resume &&
			       drain_is_resumable(&node->state.history);
	if (node->unsettled)
		start(node, context, move);
	else if (node->resume_is_held)
		back_off(node, RETRY_CAP_MS);
	else
		node->setbacks = 0;
}

static void after_write(const struct node_state *node,
			const struct context *context,
			const struct request *request)
{
	bool resumed = request->move == DRAIN_UNDRAIN;
	bool foreign = request->move == DRAIN_WRITE_FOREIGN;
	struct event_source source = node->state.source;
	struct text message = { 0 };
	char reason[TEXT_SIZE / 2];
	struct json_object *event;

	/* Ours is clean already. */
	if (foreign)
		text_clean(reason, sizeof(reason), request->view.reason,
			   strlen(request->view.reason));
	else
		text_copy(reason, sizeof(reason), request->view.reason);
	text_add(&message,
		 resumed ? "resumed %s: nothing is stuck any more. Its reason "
			   "was: %s" :
		 foreign ? "%s stays out of service for the reason that it had "
			   "before: %s" :
			   "drained %s: %s",
		 request->node, reason);
	text_copy(source.node, sizeof(source.node), request->node);
	event = event_create(resumed ? "resume" : "drain", &source);
	event_set_text(event, "reason", reason);
	if (!resumed)
		event_set_flag(event, "foreign", foreign);
	report_event(context->reporter, resumed ? REPORT_INFO : REPORT_ERROR,
		     event, message.str);
}

static bool collect(struct node_state *node, struct context *context,
		    const struct node_needs *needs, struct node_reads *reads)
{
	struct request request;
	int rc = forked_call_collect(&node->call, context, &request);

	if (rc == -EINPROGRESS)
		return false;
	if (rc < 0) {
		note_failure(node, context, request.move, rc);
	} else if (request.move != DRAIN_NOTHING) {
		/* Two writers would spin if a write were checked at once. */
		back_off(node, RETRY_DRAIN_CAP_MS);
		after_write(node, context, &request);
	} else if (clock_now_ms() - request.answered_ms <= READ_LIFE_MS) {
		after_read(node, context, needs, reads, &request.view);
	}
	return true;
}

/* When the node's state should next be read, or NEVER_MS. */
static int64_t next_read_ms(const struct node_state *node,
			    const struct context *context,
			    const struct node_needs *needs,
			    const struct node_reads *reads)
{
	const struct drain_history *history = &node->state.history;
	bool closely = auto_resumes(context) && history->was_in_service;
	bool in_burst = node_reads_in_burst(reads, clock_now_ms());
	bool seen_drained = context->drained_ms >= reads->first_ms;
	bool can_resume = closely && !needs->stuck && !in_burst &&
			  !node->told_would_resume &&
			  drain_is_resumable(history);
	int64_t due_ms = node_reads_next_ms(reads, closely);

	/* Somebody may have resumed the node, or given it another reason. */
	if (reminder_ms(node, needs) > reads->read_ms)
		due_ms = MIN(due_ms, reminder_ms(node, needs));
	if (node->unsettled || can_resume ||
	    (needs->must_drain && !(in_burst && seen_drained)))
		due_ms = 0;
	/* Slurm drains once the program is over, and nothing tells of that. */
	if (needs->program_ms &&
	    reads->read_ms < needs->program_ms + PROGRAM_WATCH_MS)
		due_ms = MIN(due_ms,
			     reads->read_ms +
				     (node->slurms_ms < needs->program_ms ?
					      READ_CLOSELY_MS :
					      READ_LOOSELY_MS));
	return MAX(due_ms, node->not_before_ms);
}

int64_t node_state_attend(struct node_state *node, struct context *context,
			  const struct node_needs *needs,
			  struct node_reads *reads)
{
	int64_t now_ms = clock_now_ms();
	int64_t due_ms;

	/* The long pause of a held resume must not delay a new incident. */
	if (node->resume_is_held && needs->stuck) {
		node->resume_is_held = false;
		node->not_before_ms = 0;
		node->setbacks = 0;
	}
	/* When one step of many exits, the others are often about to. */
	if (needs->reason_is_stuck &&
	    strcmp(needs->reason, node->blamed) != 0) {
		text_copy(node->blamed, sizeof(node->blamed), needs->reason);
		node_reads_want(reads, now_ms + SETTLE_MS);
	}
	/* An answer changes what the steps need. */
	if (node->call.async)
		return collect(node, context, needs, reads) ? 0 : NEVER_MS;
	due_ms = next_read_ms(node, context, needs, reads);
	if (due_ms <= now_ms) {
		start(node, context, DRAIN_NOTHING);
		return 0;
	}
	/* Before Slurm 23.11, no event tells of a new AutoResume. */
	if (context->site.reloads_in_place &&
	    drain_is_resumable(&node->state.history))
		return MIN(due_ms, now_ms + JANITOR_POLL_MS);
	return due_ms;
}
