/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * That things happen, and on time: the times of doc/internals/janitor.md.
 * Only the earliest drain is checked in every history. The rest holds in a calm
 * one, where nothing hinders the janitor.
 */
#include <string.h>

#include "world.h"

/* The manual's figures, and not the source's, so that a change there shows. */
#define KILL_WAIT_LEAST_MS 5000
#define JANITORS_KILL_MS 2000
#define JANITORS_DRAIN_MS 5000
#define FIRST_REPEAT_MS 250
#define LONGEST_REPEAT_MS 32000
/* For a call to the controller, Slurm's whole seconds and a second look. */
#define SLACK_MS 4000
/*
 * Timers that are close together share one write, a minute after the first at
 * most.
 */
#define REASON_MS (60000 + SLACK_MS)
/*
 * The janitor looks at a blocked slurmstepd every 10 s, and may be in such a
 * burst.
 */
#define RESUME_MS (10000 + REASON_MS)

static struct {
	/* When Slurm's timer last drained for a stuck step, or 0. */
	int64_t slurms_ms;
	int64_t stuck_ms; /* when something was last stuck */
	bool was_in_service; /* before the present drain */
	bool reason_is_lost; /* to a timer that nobody could foresee */
} node;

void deadlines_reset(void)
{
	memset(&node, 0, sizeof(node));
}

static int64_t kill_wait_ms(void)
{
	return MAX(world.history->timeouts.kill_wait_ms, KILL_WAIT_LEAST_MS);
}

static bool has_survivor(const struct step *step)
{
	for (enum process_role role = TASK; role < ROLES; role++)
		if (step->processes[role].is_alive &&
		    step->processes[role].is_killed)
			return true;
	return false;
}

static bool has_blocked_stepd(const struct step *step)
{
	return stepd_is_alive(step) && step->stopped_until_ms &&
	       step->run->ended_ms;
}

/*
 * When the janitor must have sent SIGKILL: it may have to send SIGTERM first.
 */
static int64_t latest_kill_ms(const struct step *step)
{
	const int64_t ended_ms = MAX(step->end_saved_ms, step->run->ended_ms);

	return MAX(ended_ms, step->term_ms) + kill_wait_ms() +
	       (step->term_ms >= ended_ms ? 0 : kill_wait_ms()) +
	       JANITORS_KILL_MS + SLACK_MS;
}

void check_janitors_drain(void)
{
	const int64_t timeout_ms = world.history->timeouts.timeout_ms;

	FOR_EACH_STEP (step)
		if (step->sigkill_ms &&
		    world.now_ms >= step->sigkill_ms + timeout_ms &&
		    (step->was_stopped || (step->traits & STEPD_HANGS) ||
		     step->processes[CHILD].unkillable_until_ms >=
			     step->sigkill_ms + timeout_ms))
			return;
	violate("the janitor drained the node before UnkillableStepTimeout was "
		"over");
}

void deadlines_note_drain(bool by_slurm, bool was_in_service)
{
	if (was_in_service)
		node.was_in_service = true;
	node.slurms_ms = by_slurm ? world.now_ms : 0;
	FOR_EACH_STEP (step)
		step->has_seen_drain |= has_survivor(step);
}

void deadlines_note_admin(void)
{
	node.was_in_service = false;
	node.slurms_ms = 0;
	node.reason_is_lost = false;
}

/*
 * The janitor cannot know what such a timer has overwritten, so it may neither
 * resume the node nor put a reason back. See doc/internals/janitor.md.
 */
void deadlines_note_late_timer(void)
{
	node.was_in_service = false;
	node.reason_is_lost = true;
}

static void check_kills(const struct step *step)
{
	int64_t gap_ms = FIRST_REPEAT_MS;

	if (!step->processes[TASK].is_alive && !step->processes[CHILD].is_alive)
		return;
	if (!step->janitor_kills) {
		/*
		 * The janitor cannot tell if that end was this run's, and the
		 * wait has killed all.
		 */
		if (step->is_waiting &&
		    step->end_saved_ms <= step->created_ms + LAUNCH_MS)
			return;
		if (is_due(latest_kill_ms(step)))
			violate("step %u.%s has not had the janitor's SIGKILL "
				"in time",
				step->run->job_id, step->name);
		return;
	}
	for (int i = 1; i < step->janitor_kills && gap_ms < LONGEST_REPEAT_MS;
	     i++)
		gap_ms *= 2;
	if (is_due(step->janitor_kill_ms + gap_ms +
		   (world.history->open_cost_us ? SLACK_MS : 1)))
		violate("SIGKILL to step %u.%s was not repeated in time",
			step->run->job_id, step->name);
}

static void check_drain(struct step *step)
{
	step->has_seen_drain |= controller_node_is_drained();
	if (!step->has_seen_drain && !step->was_drained_for &&
	    is_due(latest_kill_ms(step) + world.history->timeouts.timeout_ms +
		   JANITORS_DRAIN_MS))
		violate("the node was not drained in time for step %u.%s",
			step->run->job_id, step->name);
}

static void check_node(void)
{
	const char *reason = controller_node_reason();

	if (node.slurms_ms && is_due(node.slurms_ms + REASON_MS))
		violate("Slurm's reason has not been replaced");
	if (!text_starts(reason, DRAIN_PREFIX ":"))
		return;
	if (admin_drain_must_stay() && !node.reason_is_lost)
		violate("the janitor has not put an administrator's reason "
			"back");
	if (node.was_in_service && is_due(node.stuck_ms + RESUME_MS))
		violate("the node has not been resumed");
}

void check_deadlines(void)
{
	if (!world.history->is_calm)
		return;
	FOR_EACH_STEP (step) {
		if (has_survivor(step) || has_blocked_stepd(step) ||
		    step->was_stuck)
			node.stuck_ms = world.now_ms;
		step->was_stuck = has_survivor(step) || has_blocked_stepd(step);
		if (!step->end_was_saved || step->is_replaced ||
		    step_may_be_left(step))
			continue;
		check_kills(step);
		if (has_survivor(step))
			check_drain(step);
	}
	check_node();
}
