/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's list of steps, and the order of its work. */
#include "janitor/janitor.h"

#include <search.h>
#include <string.h>

#include "common/util/clock.h"
#include "janitor/drain/node_state.h"
#include "janitor/event_program/event_program.h"
#include "janitor/leftovers/search.h"
#include "janitor/steps/evidence_calls.h"
#include "janitor/steps/job_query.h"
#include "janitor/steps/job_watch.h"
#include "janitor/steps/thresholds.h"
#include "janitor/steps/tree_watch.h"
#include "janitor/steps/turn.h"
#include "janitor/thresholds.h"
#include "janitor/wakeup.h"

struct janitor {
	struct context context;
	struct tree_watch *tree;
	struct job_watch jobs;
	struct tracked_steps steps; /* in the order of their discovery */
	/* A tsearch tree of the paths of steps with CGROUP_OWN. */
	void *own_paths;
	/*
	 * When the pass over the steps began, if it is unfinished; or else 0.
	 */
	int64_t pass_ms;
	struct forked_call query;
	struct evidence_calls evidence;
	struct node_state *node;
	struct read_schedule schedule;
	struct leftover_search leftovers;
	struct event_program program;
};

static int by_path(const void *one, const void *other)
{
	return strcmp(one, other);
}

/* Bring *due_ms forward to time_ms, if that is earlier. */
static void due_by(int64_t *due_ms, int64_t time_ms)
{
	*due_ms = MIN(*due_ms, time_ms);
}

/*
 * Track the earlier run that has left survivors in the current step's cgroup,
 * unless that run is tracked already. Returns false if there is no memory.
 */
static bool track_earlier_run(struct janitor *janitor,
			      const struct tracked_step *current)
{
	struct tracked_step *step;

	TAILQ_FOREACH (step, &janitor->steps, link)
		if (step->facts.cgroup == CGROUP_TAKEN_OVER &&
		    !strcmp(step->path, current->path))
			return true;
	step = tracked_step_create_earlier_run(current);
	if (step)
		TAILQ_INSERT_TAIL(&janitor->steps, step, link);
	return step != NULL;
}

static struct tracked_step *find_or_add(struct janitor *janitor,
					const char *path)
{
	char **found = tfind(path, &janitor->own_paths, by_path);
	struct tracked_step *step;

	if (found)
		return CONTAINER_OF(*found, struct tracked_step, path);
	step = tracked_step_create(path);
	if (!step || !tsearch(step->path, &janitor->own_paths, by_path)) {
		free(step);
		return NULL;
	}
	TAILQ_INSERT_TAIL(&janitor->steps, step, link);
	return step;
}

/* The tree_watch calls this for a step's cgroup that is new or has changed. */
static int on_step(const char *path, void *data)
{
	struct janitor *janitor = data;
	struct tracked_step *step = find_or_add(janitor, path);

	if (!step)
		return -ENOMEM;
	tracked_step_notice(step, &janitor->context.config.layout);
	return 0;
}

/*
 * Give the step its turn, and bring the list of steps in line with the result.
 */
static void give_turn(struct janitor *janitor, struct tracked_step *step)
{
	const bool was_new = !step->found_ms;
	const bool owned_cgroup = step->facts.cgroup == CGROUP_OWN;
	const bool had_cgroup = step->facts.cgroup != CGROUP_LOST;
	const bool is_replaced = turn_take(step, &janitor->context);

	if (owned_cgroup && step->facts.cgroup != CGROUP_OWN)
		tdelete(step->path, &janitor->own_paths, by_path);
	if (was_new || (had_cgroup && step->facts.cgroup == CGROUP_LOST))
		leftovers_note_step(&janitor->leftovers, step,
				    &janitor->context);
	/* This has on_step() called, which starts to track the later run. */
	if (is_replaced)
		tree_watch_call_on_step(janitor->tree, step->path);
	if (!step->has_earlier_run)
		return;
	step->earlier_run_is_tracked = track_earlier_run(janitor, step);
	if (!step->earlier_run_is_tracked)
		tracked_step_due_by(step, clock_now_ms() + SECOND_LOOK_MS);
}

static void forget_step(struct janitor *janitor, struct tracked_step *step)
{
	TAILQ_REMOVE(&janitor->steps, step, link);
	evidence_calls_forget(&janitor->evidence, step, &janitor->context);
	tracked_step_destroy(step, &janitor->context);
}

/*
 * Give a turn to each step that is due. That is one "pass".
 *
 * With hundreds of steps a pass takes long, and the reads of the node's state
 * must not wait for it. So it breaks off after JANITOR_SLICE_MS, and the next
 * call goes on with it. A step that falls due meanwhile waits for the next
 * pass, or else the first steps in the list could starve the last ones. A new
 * step never waits, for the reason that follow_job_list() gives.
 */
static void pass_over_steps(struct janitor *janitor)
{
	const int64_t now_ms = clock_now_ms();
	const int64_t pass_ms = janitor->pass_ms ? janitor->pass_ms : now_ms;
	struct tracked_step *next;

	janitor->pass_ms = 0;
	for (struct tracked_step *step = TAILQ_FIRST(&janitor->steps); step;
	     step = next) {
		tracked_step_take_node_out(step, janitor->context.drained_ms);
		if (step->due_ms <= pass_ms) {
			const bool must_wait =
				step->found_ms &&
				clock_now_ms() >= now_ms + JANITOR_SLICE_MS;

			if (must_wait)
				janitor->pass_ms = pass_ms;
			else
				give_turn(janitor, step);
		}
		next = TAILQ_NEXT(step, link);
		if (stuck_step_is_settled(step, &janitor->schedule))
			forget_step(janitor, step);
	}
}

static bool awaits_first_list(const struct tracked_step *step)
{
	return step->found_ms && step->job.status == JOB_UNSEEN;
}

/*
 * Tell the steps what slurmd's list says of their jobs. A revocation ends only
 * the steps that were known before it appeared: see job_end.h. So this runs
 * after the pass has found the new steps, and reads the list again for them.
 */
static void follow_job_list(struct janitor *janitor)
{
	struct job_watch *jobs = &janitor->jobs;
	struct tracked_step *step;
	bool has_new_step = false;
	bool has_new_list;

	TAILQ_FOREACH (step, &janitor->steps, link)
		has_new_step = has_new_step || awaits_first_list(step);
	has_new_list = job_watch_run_due(jobs, &janitor->context, has_new_step);
	if (!jobs->list || jobs->is_stale)
		return;
	TAILQ_FOREACH (step, &janitor->steps, link) {
		const bool is_found = step->found_ms != 0;

		if ((has_new_list && is_found) || awaits_first_list(step))
			tracked_step_take_list(step, jobs->list);
	}
}

static int64_t run_controller_calls(struct janitor *janitor)
{
	struct context *context = &janitor->context;
	struct stuck_steps stuck_steps =
		stuck_steps_gather(&janitor->steps, &janitor->schedule);
	int64_t due_ms = stuck_steps.due_ms;

	/*
	 * If a part of the cgroup tree cannot be read, it may hide a stuck
	 * step.
	 */
	stuck_steps.stuck =
		stuck_steps.stuck || tree_watch_is_blind(janitor->tree);
	due_by(&due_ms, node_state_run_due(janitor->node, context, &stuck_steps,
					   &janitor->schedule));
	due_by(&due_ms,
	       job_query_run_due(&janitor->query, &janitor->steps, context));
	return due_ms;
}

int64_t janitor_run_due(struct janitor *janitor)
{
	struct context *context = &janitor->context;
	const struct tracked_step *step;
	int64_t due_ms;

	wakeup_deliver(context);
	due_ms = tree_watch_run_due(janitor->tree);
	pass_over_steps(janitor);
	if (context->config.has_our_proctrack) {
		follow_job_list(janitor);
		due_by(&due_ms, janitor->jobs.read_ms);
		due_by(&due_ms, run_controller_calls(janitor));
		due_by(&due_ms,
		       evidence_calls_run_due(&janitor->evidence,
					      &janitor->steps, context));
		due_by(&due_ms,
		       leftovers_run_due(&janitor->leftovers, &janitor->steps,
					 janitor->jobs.list, context));
	}
	due_by(&due_ms, event_program_run_due(&janitor->program, context));
	TAILQ_FOREACH (step, &janitor->steps, link)
		due_by(&due_ms, step->due_ms);
	return due_ms;
}

int janitor_fd(const struct janitor *janitor)
{
	return janitor->context.epoll_fd;
}

struct janitor *janitor_create(const struct node_config *config,
			       struct reporter *reporter)
{
	struct janitor *janitor = calloc(1, sizeof(*janitor));
	struct context *context;

	if (!janitor)
		return NULL;
	context = &janitor->context;
	TAILQ_INIT(&janitor->steps);
	janitor->jobs = (struct job_watch){ .fd = -EBADF,
					    .events_ms = NEVER_MS,
					    .read_ms = NEVER_MS };
	context->config = *config;
	context->reporter = reporter;
	janitor->tree = tree_watch_create(context, on_step, janitor);
	janitor->node = node_state_create(context);
	context->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (context->epoll_fd < 0 || !janitor->tree || !janitor->node) {
		int code = context->epoll_fd < 0 ? errno : ENOMEM;

		janitor_destroy(janitor);
		errno = code;
		return NULL;
	}
	if (config->has_our_proctrack)
		job_watch_open(&janitor->jobs, context);
	return janitor;
}

void janitor_destroy(struct janitor *janitor)
{
	struct tracked_step *next;
	struct context *context;

	if (!janitor)
		return;
	context = &janitor->context;
	for (struct tracked_step *step = TAILQ_FIRST(&janitor->steps); step;
	     step = next) {
		next = TAILQ_NEXT(step, link);
		tdelete(step->path, &janitor->own_paths, by_path);
		evidence_calls_forget(&janitor->evidence, step, context);
		tracked_step_destroy(step, context);
	}
	forked_call_abandon(&janitor->query, context);
	leftovers_clear(&janitor->leftovers, context);
	event_program_close(&janitor->program, context);
	node_state_destroy(janitor->node, context);
	job_watch_close(&janitor->jobs, context);
	tree_watch_destroy(janitor->tree);
	release_fd(&context->epoll_fd);
	free(janitor);
}
