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
	/* The name of the job's cgroup, by which its steps are recognized. */
	char job[32];
	uint32_t job_id;
	uint64_t sluid;
	struct job_view view;
};

/* This runs in the child process. */
static int ask_controller(void *data)
{
	struct query *query = data;

	return controller_view_job(query->node, query->job_id, query->sluid,
				   &query->view);
}

/*
 * Whether the result of a question applies to the step. An answer applies to
 * the job's steps that were found before it was asked. A failure applies to the
 * steps of every job, since their questions to the controller would fail too.
 */
static bool is_served(const struct tracked_step *step,
		      const struct query *query, int rc, int64_t asked_ms)
{
	if (!tracked_step_needs_query(step))
		return false;
	if (rc < 0)
		return true;
	return step->found_ms < asked_ms && !strcmp(step->name.job, query->job);
}

/*
 * Give the result to the steps that it applies to. All of them get the same
 * time for their next question, so that one question serves them again.
 */
static void deliver_result(const struct query *query, int rc, int64_t asked_ms,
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

/*
 * During a launch, a step's cgroup exists before slurmstepd has moved into it.
 * Such a step looks as if its slurmstepd were dead, but needs no question.
 */
static bool is_launching(const struct tracked_step *step,
			 const struct context *context)
{
	scoped_close int lock = job_lock_for_cleanup(context->config.spool_dir,
						     step->name.job_id);

	return lock == -EAGAIN;
}

static void start_query(struct forked_call *call, struct tracked_step *step,
			const struct context *context)
{
	struct query query = { .job_id = step->job.job_id,
			       .sluid = step->job.sluid };
	bool is_asked = false;

	text_copy(query.job, sizeof(query.job), step->name.job);
	text_copy(query.node, sizeof(query.node), context->config.node);
	if (!is_launching(step, context))
		is_asked = forked_call_start(call, context, ask_controller,
					     &query, sizeof(query)) >= 0;
	if (!is_asked)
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
		deliver_result(&query, rc, call->asked_ms, steps);
		return 0;
	}
	TAILQ_FOREACH (step, steps, link) {
		/*
		 * Wait SETTLE_MS before the first question. In that time most
		 * such steps go, or slurmd's list shows that they run.
		 */
		int64_t since_ms =
			MAX(step->found_ms, step->facts.history.stepd_gone_ms);
		int64_t due_ms = MAX(step->ask_ms, since_ms + SETTLE_MS);

		if (!tracked_step_needs_query(step))
			continue;
		if (clock_now_ms() >= due_ms) {
			start_query(call, step, context);
			return 0;
		}
		/*
		 * The stock plugins write no note, so no event tells when their
		 * slurmstepd moves into the cgroup. Give such a step a turn
		 * just before the question, which may then not be needed.
		 */
		if (!step->identity.has_owner)
			tracked_step_due_by(step, due_ms);
		next_ms = MIN(next_ms, due_ms);
	}
	return next_ms;
}
