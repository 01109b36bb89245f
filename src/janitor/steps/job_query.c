/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asking the controller whether a job is over. */
#include "janitor/steps/job_query.h"

#include <string.h>

#include "common/cgroup/job_lock.h"
#include "common/cgroup/thresholds.h"
#include "common/util/clock.h"
#include "janitor/slurm/controller.h"
#include "janitor/thresholds.h"

struct query {
	char node[256];
	char job[32]; /* the name of its cgroup */
	uint32_t job_id;
	uint64_t sluid;
	struct job_view view;
};

static int ask(void *data)
{
	struct query *query = data;

	return controller_view_job(query->node, query->job_id, query->sluid,
				   &query->view);
}

/* A failure holds every question back, since it is the controller's. */
static bool is_served(const struct tracked_step *step,
		      const struct query *query, int rc, int64_t asked_ms)
{
	return tracked_step_needs_query(step) &&
	       (rc < 0 || (step->found_ms < asked_ms &&
			   !strcmp(step->name.job, query->job)));
}

/* The steps that a question has served keep one pace from then on. */
static void finish(const struct query *query, int rc, int64_t asked_ms,
		   struct tracked_steps *steps)
{
	struct tracked_step *step;
	uint32_t questions = 0;
	int64_t ask_ms;

	TAILQ_FOREACH (step, steps, link)
		if (is_served(step, query, rc, asked_ms))
			questions = MAX(questions, step->questions);
	ask_ms = forked_call_retry_ms(&questions, RETRY_CAP_MS);
	TAILQ_FOREACH (step, steps, link) {
		if (!is_served(step, query, rc, asked_ms))
			continue;
		step->questions = questions;
		step->ask_ms = ask_ms;
		if (rc == 0)
			tracked_step_take_answer(step, &query->view);
	}
}

/* A step that is being launched has no slurmstepd in it yet. */
static bool is_launching(const struct tracked_step *step,
			 const struct context *context)
{
	scoped_close int lock = job_lock_for_cleanup(context->config.spool_dir,
						     step->name.job_id);

	return lock == -EAGAIN;
}

static void start(struct forked_call *call, struct tracked_step *step,
		  const struct context *context)
{
	struct query query = { .job_id = step->job.job_id,
			       .sluid = step->job.sluid };

	text_copy(query.job, sizeof(query.job), step->name.job);
	text_copy(query.node, sizeof(query.node), context->config.node);
	if (is_launching(step, context) ||
	    forked_call_start(call, context, ask, &query, sizeof(query)) < 0)
		step->ask_ms =
			forked_call_retry_ms(&step->questions, RETRY_CAP_MS);
}

int64_t job_query_run_due(struct forked_call *call, struct tracked_steps *steps,
			  const struct context *context)
{
	int64_t next_ms = NEVER_MS;
	struct tracked_step *step;

	if (call->child) {
		struct query query;
		int rc = forked_call_collect(call, context, &query);

		if (rc == -EINPROGRESS)
			return NEVER_MS;
		finish(&query, rc, call->asked_ms, steps);
		return 0;
	}
	TAILQ_FOREACH (step, steps, link) {
		/* In that time most steps go, or are listed as running. */
		int64_t due_ms = MAX(
			step->ask_ms,
			MAX(step->found_ms, step->facts.history.stepd_gone_ms) +
				SETTLE_MS);

		if (!tracked_step_needs_query(step))
			continue;
		if (clock_now_ms() >= due_ms) {
			start(call, step, context);
			return 0;
		}
		/* A slurmstepd of the stock pair moves in without a sign. */
		if (!step->identity.has_owner)
			tracked_step_due_by(step, due_ms);
		next_ms = MIN(next_ms, due_ms);
	}
	return next_ms;
}
