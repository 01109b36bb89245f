/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one writer of the node's state. */
#include "plugins/proctrack/cgroup2x/janitor/keeper.h"

#include <string.h>

#include "common/policy/backoff.h"
#include "common/util/clock.h"
#include "common/util/errand.h"
#include "plugins/proctrack/cgroup2x/janitor/state.h"

#define ANSWER_WAIT_MS 300
/* A view that has lain around for longer is no ground for a write. */
#define VIEW_LIFE_MS 2000
#define RETRY_FIRST_MS 1000
#define RETRY_CAP_MS 20000
/* While a drain of ours cannot be lifted because the node is down. */
#define HELD_CAP_MS 300000
#define SOON_MS 1500

struct call {
	char node[256];
	enum drain_move move; /* DRAIN_NOTHING for a read */
	enum node_change change;
	struct drain_view view; /* what was read, or the reason to write */
	int64_t asked_ms;
	int64_t answered_ms;
	int rc;
};

struct keeper {
	struct janitor_state state;
	struct errand *errand;
	struct call *call; /* the errand's */
	uint32_t setbacks;
	int64_t not_before_ms;
	bool unsettled; /* a write has not been seen to have worked */
	bool resume_is_held;
	bool told_would_resume; /* under Enforce=no */
};

struct keeper *keeper_create(struct office *office)
{
	struct keeper *keeper = calloc(1, sizeof(*keeper));
	int rc;

	if (!keeper)
		return NULL;
	rc = state_load(&keeper->state, office->site.spool_dir);
	if (rc < 0)
		report_log(office->reporter, REPORT_ERROR,
			   "cannot read %s/" STATE_FILE
			   ": %s. A drain from before this start will not be "
			   "resumed.",
			   office->site.spool_dir, error_word(rc).str);
	return keeper;
}

void keeper_destroy(struct keeper *keeper)
{
	if (keeper)
		errand_drop(keeper->errand);
	free(keeper);
}

static void place_call(void *data)
{
	struct call *call = data;

	if (call->move == DRAIN_NOTHING)
		call->rc = controller_view_node(call->node, &call->view);
	else
		call->rc = controller_change_node(call->node, call->change,
						  call->view.reason);
	call->answered_ms = clock_now_ms();
}

static void back_off(struct keeper *keeper, int64_t cap_ms)
{
	int64_t interval_ms =
		backoff_interval_ms(RETRY_FIRST_MS, cap_ms, keeper->setbacks++);

	keeper->not_before_ms =
		clock_now_ms() + backoff_jitter_ms(interval_ms, clock_noise());
}

static void start(struct keeper *keeper, const struct office *office,
		  enum drain_move move)
{
	const struct drain_memory *memory = &keeper->state.memory;
	bool foreign = move == DRAIN_WRITE_FOREIGN;
	struct call *call = calloc(1, sizeof(*call));

	if (!call)
		return;
	text_copy(call->node, sizeof(call->node), office->site.node);
	text_copy(call->view.reason, sizeof(call->view.reason),
		  foreign ? memory->foreign : memory->ours);
	call->move = move;
	call->change = move == DRAIN_UNDRAIN		  ? NODE_UNDRAIN :
		       foreign && memory->foreign_failing ? NODE_FAIL :
							    NODE_DRAIN;
	call->asked_ms = clock_now_ms();
	if (errand_start(&keeper->errand, place_call, free, call) < 0)
		free(call);
	else
		keeper->call = call;
}

static void store(struct keeper *keeper, struct office *office)
{
	int rc = state_save(&keeper->state, office->site.spool_dir);

	if (rc < 0)
		report_log(office->reporter, REPORT_ERROR,
			   "cannot write %s/" STATE_FILE ": %s",
			   office->site.spool_dir, error_word(rc).str);
}

static void after_view(struct keeper *keeper, struct office *office,
		       const struct agenda *agenda, const struct call *call)
{
	const struct drain_need need = {
		.reason = agenda->reason,
		.must_drain = agenda->must_drain && agenda->reason,
		.stuck = agenda->stuck,
		.auto_resume = office->site.settings.value[SETTING_AUTO_RESUME],
	};
	struct drain_memory *memory = &keeper->state.memory;
	enum drain_move move =
		drain_decide(memory, &call->view, &need, clock_wall_ms());

	keeper->told_would_resume =
		move == DRAIN_UNDRAIN &&
		!office->site.settings.value[SETTING_ENFORCE];
	if (keeper->told_would_resume) {
		report_log(office->reporter, REPORT_INFO,
			   "nothing is stuck any more: %s would have been "
			   "resumed, but Enforce=no",
			   call->node);
		move = DRAIN_NOTHING;
	}
	if (agenda->source && move != DRAIN_NOTHING && move != DRAIN_UNDRAIN)
		keeper->state.source = *agenda->source;
	store(keeper, office);
	office->viewed_ms = call->asked_ms;
	if (call->view.drained || call->view.failing)
		office->drained_ms = call->asked_ms;
	keeper->unsettled = move != DRAIN_NOTHING;
	keeper->resume_is_held = !keeper->unsettled && !need.stuck &&
				 need.auto_resume && drain_is_resumable(memory);
	if (keeper->unsettled)
		start(keeper, office, move);
	else if (keeper->resume_is_held)
		back_off(keeper, HELD_CAP_MS);
	else
		keeper->setbacks = 0;
}

static void after_write(struct keeper *keeper, struct office *office,
			const struct call *call)
{
	bool resumed = call->move == DRAIN_UNDRAIN;
	bool foreign = call->move == DRAIN_WRITE_FOREIGN;
	struct event_source source = keeper->state.source;
	struct text message = { 0 };
	char reason[TEXT_SIZE / 2];
	struct json_object *event;

	/* Ours is clean already. */
	if (foreign)
		text_clean(reason, sizeof(reason), call->view.reason,
			   strlen(call->view.reason));
	else
		text_copy(reason, sizeof(reason), call->view.reason);
	text_add(&message,
		 resumed ? "resumed %s: nothing is stuck any more. Its reason "
			   "was: %s" :
		 foreign ? "%s stays out of service for the reason that it had "
			   "before: %s" :
			   "drained %s: %s",
		 call->node, reason);
	text_copy(source.node, sizeof(source.node), call->node);
	event = event_create(resumed ? "resume" : "drain", &source);
	event_set_text(event, "reason", reason);
	if (!resumed)
		event_set_flag(event, "foreign", foreign);
	report_event(office->reporter, resumed ? REPORT_INFO : REPORT_ERROR,
		     event, message.str);
}

static void finish(struct keeper *keeper, struct office *office,
		   const struct agenda *agenda)
{
	struct call call = *keeper->call;

	errand_drop(keeper->errand);
	keeper->errand = NULL;
	if (call.rc < 0 && !keeper->setbacks)
		report_log(office->reporter, REPORT_ERROR,
			   "cannot %s the state of %s at the controller; will "
			   "keep trying",
			   call.move == DRAIN_NOTHING ? "read" : "change",
			   call.node);
	/* A write is checked after a pause, so that two writers cannot spin. */
	if (call.rc < 0 || call.move != DRAIN_NOTHING)
		back_off(keeper, RETRY_CAP_MS);
	if (call.rc < 0)
		return;
	if (call.move != DRAIN_NOTHING)
		after_write(keeper, office, &call);
	else if (clock_now_ms() - call.answered_ms <= VIEW_LIFE_MS)
		after_view(keeper, office, agenda, &call);
}

/* When the node's state should next be read, or NEVER_MS. */
static int64_t due_ms(const struct keeper *keeper, const struct office *office,
		      const struct agenda *agenda)
{
	const struct drain_memory *memory = &keeper->state.memory;
	bool can_resume = !agenda->stuck && !keeper->told_would_resume &&
			  drain_is_resumable(memory) &&
			  office->site.settings.value[SETTING_AUTO_RESUME];
	bool outdated = agenda->reason_is_stuck && *memory->ours &&
			strcmp(memory->ours, agenda->reason) != 0;

	if (agenda->must_drain || keeper->unsettled || can_resume || outdated)
		return keeper->not_before_ms;
	return MAX(agenda->view_due_ms, keeper->not_before_ms);
}

bool keeper_attend(struct keeper *keeper, struct office *office,
		   const struct agenda *agenda)
{
	/* The long pause of a held resume must not delay a new incident. */
	if (keeper->resume_is_held && agenda->stuck) {
		keeper->resume_is_held = false;
		keeper->not_before_ms = 0;
		keeper->setbacks = 0;
	}
	if (!keeper->errand && due_ms(keeper, office, agenda) <= clock_now_ms())
		start(keeper, office, DRAIN_NOTHING);
	while (keeper->errand &&
	       errand_wait(keeper->errand,
			   keeper->call->asked_ms + ANSWER_WAIT_MS))
		finish(keeper, office, agenda);
	return keeper->errand ||
	       due_ms(keeper, office, agenda) < clock_now_ms() + SOON_MS;
}
