/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's list of steps, and the order of its work. */
#include "janitor/janitor.h"

#include <string.h>

#include "common/util/clock.h"
#include "janitor/event_program.h"
#include "janitor/steps/job_query.h"
#include "janitor/steps/job_watch.h"
#include "janitor/leftovers.h"
#include "janitor/node_state.h"
#include "janitor/steps/review.h"
#include "janitor/steps/tree_watch.h"
#include "janitor/wakeup.h"
#include "common/thresholds.h"

struct janitor {
	struct context context;
	struct tree_watch *tree;
	struct job_watch jobs;
	struct tracked_steps steps; /* oldest first */
	struct forked_call query;
	struct node_state *node;
	struct node_reads reads;
	struct leftovers leftovers;
	struct event_program program;
};

static struct tracked_step *find(const struct janitor *janitor,
				 const char *path, enum step_role role)
{
	struct tracked_step *step;

	TAILQ_FOREACH_REVERSE (step, &janitor->steps, tracked_steps, link)
		if (step->role == role && !strcmp(step->path, path))
			break;
	return step;
}

static int add(struct janitor *janitor, struct tracked_step *step)
{
	if (!step)
		return -ENOMEM;
	TAILQ_INSERT_TAIL(&janitor->steps, step, link);
	return 0;
}

static int on_step(const char *path, void *data)
{
	struct janitor *janitor = data;
	struct tracked_step *step = find(janitor, path, ROLE_CURRENT);

	if (!step)
		return add(janitor, tracked_step_create(path));
	step->due_ms = 0;
	return 0;
}

/* Returns whether the step is still to be tracked. */
static bool review(struct janitor *janitor, struct tracked_step *step)
{
	enum review_result result = review_step(step, &janitor->context);

	if (result == REVIEW_REPLACED)
		on_step(step->path, janitor);
	if (result == REVIEW_INHERITS &&
	    !find(janitor, step->path, ROLE_EARLIER_RUN))
		add(janitor, review_earlier_run(step));
	return result != REVIEW_DONE;
}

static bool is_closed(const struct janitor *janitor,
		      const struct tracked_step *step)
{
	return step->role == ROLE_PAST && step->due_ms &&
	       node_needs_are_met(step, &janitor->reads);
}

static void review_steps(struct janitor *janitor)
{
	const struct context *context = &janitor->context;
	int64_t now_ms = clock_now_ms();
	struct tracked_step *next;

	for (struct tracked_step *step = TAILQ_FIRST(&janitor->steps); step;
	     step = next) {
		bool keep = true;

		if (now_ms >= step->due_ms ||
		    tracked_step_is_drained_for(step, context))
			keep = review(janitor, step);
		next = TAILQ_NEXT(step, link);
		if (keep && !is_closed(janitor, step))
			continue;
		leftovers_note_step(&janitor->leftovers, step);
		TAILQ_REMOVE(&janitor->steps, step, link);
		tracked_step_destroy(step, context);
	}
}

static bool awaits_first_list(const struct tracked_step *step)
{
	return step->found_ms && step->job.status == JOB_UNSEEN;
}

/* After the review, so that a step is known before any list is held to it. */
static void follow_job_list(struct janitor *janitor)
{
	struct job_watch *jobs = &janitor->jobs;
	struct tracked_step *step;
	bool has_new_step = false;
	bool is_new;

	TAILQ_FOREACH (step, &janitor->steps, link)
		has_new_step = has_new_step || awaits_first_list(step);
	is_new = job_watch_attend(jobs, &janitor->context, has_new_step);
	if (!jobs->list)
		return;
	TAILQ_FOREACH (step, &janitor->steps, link)
		if (is_new ? step->found_ms : awaits_first_list(step))
			tracked_step_take_list(step, jobs->list);
}

static void due_by(int64_t *due_ms, int64_t time_ms)
{
	*due_ms = MIN(*due_ms, time_ms);
}

static int64_t attend_controller(struct janitor *janitor)
{
	struct context *context = &janitor->context;
	struct node_needs needs =
		node_needs_gather(&janitor->steps, &janitor->reads);
	int64_t due_ms = needs.due_ms;

	/* A step that we cannot see may be a stuck one. */
	needs.stuck = needs.stuck || tree_watch_is_blind(janitor->tree);
	due_by(&due_ms, node_state_attend(janitor->node, context, &needs,
					  &janitor->reads));
	due_by(&due_ms,
	       job_query_attend(&janitor->query, &janitor->steps, context));
	return due_ms;
}

int64_t janitor_attend(struct janitor *janitor)
{
	struct context *context = &janitor->context;
	const struct tracked_step *step;
	int64_t due_ms;

	wakeup_deliver(context);
	if (!job_watch_has_events(&janitor->jobs) &&
	    site_reload(&context->site)) {
		reporter_destroy(context->reporter);
		context->reporter = site_reporter(&context->site);
	}
	due_ms = tree_watch_attend(janitor->tree);
	review_steps(janitor);
	if (context->site.has_our_proctrack) {
		follow_job_list(janitor);
		due_by(&due_ms, janitor->jobs.read_ms);
		due_by(&due_ms, attend_controller(janitor));
		due_by(&due_ms,
		       leftovers_attend(&janitor->leftovers, &janitor->steps,
					janitor->jobs.list, context));
	}
	due_by(&due_ms, event_program_attend(&janitor->program, context));
	TAILQ_FOREACH (step, &janitor->steps, link)
		due_by(&due_ms, step->due_ms);
	return due_ms;
}

int janitor_fd(const struct janitor *janitor)
{
	return janitor->context.epoll_fd;
}

struct janitor *janitor_create(const struct site *site, int64_t started_ms)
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
	context->site = *site;
	context->started_ms = started_ms;
	context->reporter = site_reporter(site);
	janitor->tree = tree_watch_create(context, on_step, janitor);
	janitor->node = node_state_create(context);
	context->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (context->epoll_fd < 0 || !janitor->tree || !janitor->node) {
		int code = context->epoll_fd < 0 ? errno : ENOMEM;

		janitor_destroy(janitor);
		errno = code;
		return NULL;
	}
	if (site->has_our_proctrack)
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
		leftovers_note_step(&janitor->leftovers, step);
		tracked_step_destroy(step, context);
	}
	forked_call_abandon(&janitor->query, context);
	leftovers_clear(&janitor->leftovers, context);
	event_program_close(&janitor->program, context);
	node_state_destroy(janitor->node, context);
	job_watch_close(&janitor->jobs, context);
	tree_watch_destroy(janitor->tree);
	release_fd(&context->epoll_fd);
	reporter_flush(context->reporter, clock_now_ms() + JANITOR_FLUSH_MS);
	reporter_destroy(context->reporter);
	free(janitor);
}
