/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A model of slurmctld, from its job_mgr.c and node_mgr.c. */
#include <string.h>

#include "world.h"

#define RESEND_MS (30 * SECOND_MS)
#define MIN_JOB_AGE_MS (300 * SECOND_MS)
/* After this, a script that its node does not list has failed to start. */
#define BATCH_START_MS (20 * SECOND_MS)

struct job {
	enum {
		UNKNOWN,
		PENDING,
		RUNNING,
		COMPLETING,
		FINISHED,
	} state;
	struct action submission;
	struct run *run;
	uint32_t restarts;
	bool is_requeued;
	int64_t due_ms; /* of whatever its state waits for */
};

static struct {
	struct job jobs[JOBS];
	bool is_down;
	struct drain_view node;
	int64_t reason_s;
} controller;

static int64_t time_s(void)
{
	return (world.now_ms + world.controller_clock_ms) / SECOND_MS;
}

static bool is_up(void)
{
	return is_due(world.until.controller_away_ms);
}

static struct job *job_of(const struct run *run)
{
	return &controller.jobs[run->job_id - FIRST_JOB_ID];
}

struct run *controller_running(uint32_t job_id)
{
	const struct job *job = &controller.jobs[job_id - FIRST_JOB_ID];

	return job->state == RUNNING ? job->run : NULL;
}

static void send_launch(struct run *run, int srun, const struct action *action)
{
	slurmd_send((struct message){ .kind = LAUNCH,
				      .run = run,
				      .srun = srun,
				      .traits = action->traits,
				      .span_ms = action->span_ms });
}

static void start_job(struct job *job)
{
	struct run *run = &world.runs[world.run_count++];

	*run = (struct run){
		.job_id = FIRST_JOB_ID + (uint32_t)(job - controller.jobs),
		.number = job->restarts + 1,
		.sluid = world.history->release >= LAYOUT_25_11 ?
				 world.run_count :
				 0,
		.start_s = time_s(),
		.has_script_here =
			!(job->submission.traits & SCRIPT_IS_ELSEWHERE),
		.is_troubled = job->run != NULL,
	};
	trace("run %u of job %u starts", run->number, run->job_id);
	job->run = run;
	job->state = RUNNING;
	job->due_ms = world.now_ms + BATCH_START_MS;
	if (run->has_script_here)
		send_launch(run, -1, &job->submission);
	/* What held up one run does not hold up the next. */
	job->submission.traits &= ~(unsigned int)(STEPD_HANGS | LAUNCH_HANGS);
}

static void complete(struct job *job)
{
	job->state = job->is_requeued ? PENDING : FINISHED;
	job->due_ms = world.now_ms +
		      (job->is_requeued ? pick(1, 15000) : MIN_JOB_AGE_MS);
	is_due(job->due_ms);
}

/* Nothing is sent to a node that is down. */
static void end(struct job *job, bool requeue)
{
	if (job->state == PENDING || job->state == COMPLETING)
		job->is_requeued &= requeue;
	if (job->state == PENDING && !requeue)
		complete(job);
	if (job->state != RUNNING)
		return;
	trace("the controller ends job %u", job->run->job_id);
	if (!job->run->ended_ms)
		job->run->ended_ms = world.now_ms;
	job->is_requeued = requeue;
	job->restarts += requeue;
	job->state = COMPLETING;
	job->due_ms = world.now_ms + 1;
	is_due(job->due_ms);
}

void controller_submit(const struct action *action)
{
	struct job *job = &controller.jobs[action->job];

	/* A finished job's id comes again once the ids have wrapped. */
	if (is_up() && (job->state == UNKNOWN || job->state == FINISHED))
		*job = (struct job){ .state = PENDING,
				     .submission = *action,
				     .run = job->run };
}

void controller_srun(const struct action *action)
{
	struct job *job = &controller.jobs[action->job];

	if (is_up() && job->state == RUNNING)
		send_launch(job->run, job->run->sruns++, action);
}

void controller_end_job(int job, bool requeue)
{
	if (is_up())
		end(&controller.jobs[job], requeue);
}

void controller_fail_node(void)
{
	controller.is_down = true;
	for (struct job *job = controller.jobs; job < controller.jobs + JOBS;
	     job++) {
		if (job->state == RUNNING)
			end(job, job->submission.traits & IS_REQUEUED);
		if (job->state == COMPLETING)
			complete(job);
	}
}

void controller_forget_jobs(void)
{
	for (struct job *job = controller.jobs; job < controller.jobs + JOBS;
	     job++) {
		end(job, false);
		job->state = UNKNOWN;
	}
}

void controller_act(void)
{
	for (struct job *job = controller.jobs;
	     is_up() && job < controller.jobs + JOBS; job++) {
		if (job->state == UNKNOWN || job->state == RUNNING ||
		    !is_due(job->due_ms))
			continue;
		if (job->state == FINISHED) {
			job->state = UNKNOWN;
		} else if (job->state == COMPLETING) {
			slurmd_send((struct message){ .kind = TERMINATE,
						      .run = job->run });
			is_due(job->due_ms = world.now_ms + RESEND_MS);
		} else if (!controller.is_down && !controller.node.drained &&
			   world.run_count < RUNS_MAX) {
			start_job(job);
		}
	}
}

bool controller_hear_script_end(const struct run *run)
{
	if (is_up() && job_of(run)->run == run)
		end(job_of(run), false);
	return is_up();
}

bool controller_hear_epilog(const struct run *run)
{
	if (is_up() && job_of(run)->state == COMPLETING &&
	    job_of(run)->run == run)
		complete(job_of(run));
	return is_up();
}

/* slurmd lists the steps that have a slurmstepd. */
bool controller_hear_registration(void)
{
	bool has_script[JOBS] = { false };

	if (!is_up())
		return false;
	controller.is_down = false;
	FOR_EACH_STEP (step) {
		const struct job *job = job_of(step->run);

		if (!stepd_is_alive(step))
			continue;
		has_script[job - controller.jobs] |=
			!strcmp(step->name, "batch");
		if (job->state != RUNNING &&
		    (job->state != COMPLETING || job->run != step->run))
			slurmd_send((struct message){ .kind = ABORT,
						      .run = step->run });
	}
	for (int i = 0; i < JOBS; i++) {
		struct job *job = &controller.jobs[i];

		if (job->state == RUNNING && job->run->has_script_here &&
		    !has_script[i] && job->due_ms < world.now_ms)
			end(job, false);
	}
	is_due(world.now_ms + 1);
	return true;
}

static void set_drain(const char *reason)
{
	trace("the node is drained: %s", reason);
	controller.node.drained = true;
	controller.reason_s = time_s();
	text_copy(controller.node.reason, DRAIN_REASON_SIZE, reason);
}

static void lift_drain(void)
{
	controller.node = (struct drain_view){ 0 };
	deadlines_note_admin();
	is_due(world.now_ms + 1);
}

void controller_hear_unkillable(void)
{
	if (!is_up())
		return;
	check_overwrite(false);
	deadlines_note_drain(true, !controller.node.drained);
	set_drain(DRAIN_PREFIX);
}

void controller_admin(bool drains)
{
	if (!is_up())
		return;
	check_admin_drain(drains);
	if (drains)
		set_drain(ADMIN_REASON);
	else
		lift_drain();
}

bool controller_node_is_drained(void)
{
	return controller.node.drained;
}

const char *controller_node_reason(void)
{
	return controller.node.reason;
}

void controller_reset(void)
{
	memset(&controller, 0, sizeof(controller));
}

/* The rest stands in for common/slurm/controller.c. */

int controller_view_job(const char *node, uint32_t job_id, uint64_t sluid,
			struct job_view *view)
{
	const struct job *job = &controller.jobs[job_id - FIRST_JOB_ID];
	bool is_heard;

	(void)node;
	(void)sluid;
	check_question(job_id);
	*view = (struct job_view){ .job_id = job->state ? job_id : 0,
				   .over = job->state != RUNNING,
				   .run = job->state ? job->restarts + 1 : 0 };
	trace("the janitor asks about job %u", job_id);
	return host_reach_controller(&is_heard);
}

int controller_view_node(const char *node, struct drain_view *view)
{
	bool is_heard;

	(void)node;
	check_node_call();
	*view = controller.node;
	view->held = controller.is_down;
	view->reason_age_ms =
		MAX(time_s() - controller.reason_s, 0) * SECOND_MS;
	trace("the janitor reads the node");
	check_node_read();
	return host_reach_controller(&is_heard);
}

int controller_change_node(const char *node, enum node_change change,
			   const char *reason)
{
	const int64_t now_ms = world.now_ms;
	bool is_heard;
	int rc = host_reach_controller(&is_heard);
	const int64_t answered_ms = world.now_ms;

	(void)node;
	world.now_ms = now_ms;
	check_node_call();
	if (is_heard && change == NODE_UNDRAIN) {
		trace("the janitor resumes the node");
		check_undrain();
		lift_drain();
	} else if (is_heard) {
		check_overwrite(true);
		if (!controller.node.drained)
			check_janitors_drain();
		deadlines_note_drain(false, !controller.node.drained);
		set_drain(reason);
	}
	world.now_ms = answered_ms;
	return rc;
}

const char *controller_error(int rc)
{
	return strerror(-rc);
}
