/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asking the controller whether a job is over. */
#include "janitor/job_query.h"

#include <string.h>

#include "common/cgroup/job_lock.h"
#include "common/thresholds.h"
#include "common/slurm/controller.h"
#include "common/util/clock.h"

struct query {
	char node[256];
	struct step_name name;
	struct job_view view;
};

static int ask(void *data)
{
	struct query *query = data;

	return controller_view_job(query->node, query->name.job_id,
				   query->name.job, &query->view);
}

static void take_answer(struct tracked_step *step, const struct job_view *job)
{
	int64_t created_ms = step->identity.created_ms;

	if (job->job_id)
		step->source.job_id = job->job_id;
	step->job_is_listed = true;
	step->job_in_doubt = false;
	step->ask_ms = clock_now_ms();
	step->due_ms = 0;
	/* A job may have ended before our boot, but 0 means never. */
	if (job->over)
		step->facts.job_over_ms = MAX(job->ended_ms, 1);
	else if (job->restarted && created_ms &&
		 created_ms + SECOND_MS < job->started_ms)
		step->facts.job_over_ms = job->started_ms;
}

/* A failure holds every question back, since it is the controller's. */
static void finish(const struct query *query, int rc, int64_t asked_ms,
		   struct tracked_steps *steps)
{
	struct tracked_step *step;

	TAILQ_FOREACH (step, steps, link) {
		if (!tracked_step_needs_query(step))
			continue;
		if (rc < 0)
			step->ask_ms = forked_call_retry_ms(&step->ask_failures,
							    RETRY_CAP_MS);
		else if (step->found_ms <= asked_ms &&
			 !strcmp(step->name.job, query->name.job))
			take_answer(step, &query->view);
	}
}

/* A step that is being launched has no slurmstepd in it yet. */
static bool is_launching(const struct tracked_step *step,
			 const struct context *context)
{
	scoped_close int lock = job_lock_for_cleanup(context->site.spool_dir,
						     step->name.job_id);

	return lock == -EAGAIN;
}

static void start(struct forked_call *call, struct tracked_step *step,
		  const struct context *context)
{
	struct query query = { .name = step->name };

	text_copy(query.node, sizeof(query.node), context->site.node);
	if (is_launching(step, context) ||
	    forked_call_start(call, context, ask, &query, sizeof(query)) < 0)
		step->ask_ms =
			forked_call_retry_ms(&step->ask_failures, RETRY_CAP_MS);
}

int64_t job_query_attend(struct forked_call *call, struct tracked_steps *steps,
			 const struct context *context)
{
	int64_t next_ms = NEVER_MS;
	struct tracked_step *step;

	if (call->async) {
		struct query query;
		int rc = forked_call_collect(call, context, &query);

		if (rc == -EINPROGRESS)
			return NEVER_MS;
		finish(&query, rc, call->asked_ms, steps);
		return 0;
	}
	TAILQ_FOREACH (step, steps, link) {
		int64_t due_ms = MAX(step->ask_ms,
				     step->facts.stepd_gone_ms + SETTLE_MS);

		if (!tracked_step_needs_query(step))
			continue;
		if (clock_now_ms() >= due_ms) {
			start(call, step, context);
			return 0;
		}
		/* A slurmstepd of the stock pair moves in without a sign. */
		step->due_ms = MIN(step->due_ms, due_ms);
		next_ms = MIN(next_ms, due_ms);
	}
	return next_ms;
}
