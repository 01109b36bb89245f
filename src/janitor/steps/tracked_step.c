/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor knows of one run of a step, and how it learns that. */
#include "janitor/steps/tracked_step.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "common/cgroup/stepd.h"
#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "janitor/slurm/ids.h"
#include "janitor/steps/thresholds.h"
#include "janitor/steps/timeline.h"
#include "janitor/thresholds.h"
#include "janitor/wakeup.h"

struct tracked_step *tracked_step_create(const char *path)
{
	size_t size = strlen(path) + 1;
	struct tracked_step *step = calloc(1, sizeof(*step) + size);

	if (!step)
		return NULL;
	step->stepd_fd = -EBADF;
	step->exit_fd = -EBADF;
	memcpy(step->path, path, size);
	return step;
}

struct tracked_step *
tracked_step_create_earlier_run(const struct tracked_step *later)
{
	struct tracked_step *step = tracked_step_create(later->path);

	if (!step)
		return NULL;
	step->facts.cgroup = CGROUP_TAKEN_OVER;
	step->facts.history.timeouts = later->facts.history.timeouts;
	step->found_ms = clock_now_ms();
	step->name = later->name;
	step->source = later->source;
	return step;
}

void tracked_step_destroy(struct tracked_step *step,
			  const struct context *context)
{
	wakeup_clear(context, &step->stepd_fd);
	wakeup_clear(context, &step->exit_fd);
	free(step->report.request);
	free(step->report.evidence);
	free(step);
}

void tracked_step_due_by(struct tracked_step *step, int64_t time_ms)
{
	step->due_ms = MIN(step->due_ms, time_ms);
}

/*
 * slurmstepd writes several notes as it ends a healthy step. The turn for those
 * is put off, so that the step has usually gone by then. It is not put off if
 * the janitor already knows that the step has been killed or its job is over.
 * And a new owner is read at once, because job_end.c must know of a step before
 * its job ends.
 */
void tracked_step_notice(struct tracked_step *step, const struct layout *layout)
{
	const struct step_history *history = &step->facts.history;
	char location[PATH_MAX];

	scan_locate(layout, step->path, location);
	if (!step->due_ms || history->job_over_ms || stuck_since_ms(history) ||
	    notes_claimed_ms(location) != step->identity.owner.created_ms)
		step->due_ms = 0;
	else
		tracked_step_due_by(step, clock_now_ms() +
						  timeline_quiet_span_ms(
							  &history->timeouts));
}

/* Whose cgroup is this now? After an error, the answer is not to be used. */
static int identify(const struct tracked_step *step, const struct stepcg *cg,
		    struct step_identity *identity)
{
	struct stat status;
	struct stepd_process stepd;

	if (fstat(cg->step_fd, &status) < 0)
		return last_error();
	identity->inode = status.st_ino;
	identity->has_owner = notes_read_owner(cg, &identity->owner) == 0;
	/*
	 * If slurmstepd is in a pid namespace of its job's, the pid in the note
	 * means nothing here. So prefer the pid that has been found before.
	 */
	if (step->identity.stepd &&
	    step->identity.owner.created_ms == identity->owner.created_ms)
		identity->owner.stepd = step->identity.stepd;
	stepd = stepd_find(cg, identity->has_owner ? &identity->owner : NULL);
	identity->stepd = stepd.pid;
	if (stepd.pid)
		identity->owner.stepd = stepd.pid;
	identity->created_ms = identity->has_owner ?
				       identity->owner.created_ms :
				       stepd.born_ms;
	return stepd.error;
}

static bool is_same_run(const struct tracked_step *step,
			const struct step_identity *identity)
{
	const struct step_identity *known = &step->identity;

	if (!step->found_ms)
		return true;
	if (known->inode != identity->inode ||
	    known->has_owner != identity->has_owner)
		return false;
	if (known->has_owner)
		return identity->created_ms == known->created_ms;
	/* Without an owner, only a younger slurmstepd shows a new run. */
	return identity->created_ms <= known->created_ms + BIRTH_SLACK_MS;
}

bool tracked_step_still_owns(const struct tracked_step *step,
			     const struct stepcg *cg, pid_t *stepd)
{
	struct step_identity identity = { 0 };
	const int rc = identify(step, cg, &identity);

	*stepd = identity.stepd;
	return rc == 0 && is_same_run(step, &identity);
}

/* What is read only once, when the step is found. */
static void learn_name(const struct turn *turn,
		       const struct step_identity *identity)
{
	struct tracked_step *step = turn->step;
	struct event_source *source = &step->source;

	step->found_ms = clock_now_ms();
	step->identity = *identity;
	scan_name_step(turn->cg, &step->name);
	source->uid = NO_UID;
	if (identity->has_owner) {
		step->name.job_id = identity->owner.job_id;
		source->uid = identity->owner.uid;
		notes_read_names(turn->cg, source);
	} else {
		notes_clear_before(turn->cg, identity->created_ms);
	}
	source->job_id = step->name.job_id;
	text_copy(source->step, sizeof(source->step), step->name.step);
	text_copy(source->node, sizeof(source->node),
		  turn->context->config.node);
	step->job = (struct job_end){
		.job_id = step->name.job_id,
		.sluid = identity->owner.sluid ? identity->owner.sluid :
						 step->name.sluid,
		.run = identity->owner.run,
	};
}

/* Take stepd as the pid of the step's slurmstepd, or 0 if that is dead. */
static void follow_stepd(struct tracked_step *step, pid_t stepd,
			 const struct context *context)
{
	struct step_history *history = &step->facts.history;

	if (stepd != step->identity.stepd || step->stepd_fd < 0)
		wakeup_once(context, &step->stepd_fd,
			    stepd ? pidfd_watch(stepd) : -ESRCH, EPOLLIN,
			    &step->due_ms);
	step->identity.stepd = stepd;
	if (stepd)
		history->stepd_gone_ms = 0;
	else if (!history->stepd_gone_ms)
		history->stepd_gone_ms = clock_now_ms();
}

void tracked_step_learn_of_stepd(struct tracked_step *step,
				 const struct context *context)
{
	const struct step_identity *identity = &step->identity;
	bool lives = identity->has_owner ?
			     stepd_lives(&identity->owner) :
			     step->stepd_fd >= 0 &&
				     !pidfd_has_exited(step->stepd_fd);

	follow_stepd(step, lives ? identity->stepd : 0, context);
}

/* A step keeps the timeouts that it was launched with, if it has noted them. */
static struct step_timeouts timeouts_of(const struct tracked_step *step,
					const struct node_config *config)
{
	struct step_timeouts present = config_timeouts(config, step->name.step);
	struct step_timeouts timeouts = step->identity.owner.timeouts;

	if (!step->identity.owner.has_timeouts)
		return present;
	/*
	 * slurmd goes by the present KillWait, and the job may count on the old
	 * one. Take the longer, so that neither is cut short.
	 */
	timeouts.kill_wait_ms =
		MAX(timeouts.kill_wait_ms, present.kill_wait_ms);
	return timeouts;
}

static void read_notes(struct tracked_step *step, const struct stepcg *cg)
{
	struct step_history *history = &step->facts.history;
	struct report_facts *report = &step->facts.report;

	if (!history->job_over_ms)
		history->job_over_ms = notes_mark_ms(cg, MARK_JOB_OVER);
	/*
	 * The controller knows nothing of a job of "srun --no-allocate". Such a
	 * job is over when its slurmstepd has gone.
	 */
	if (!history->job_over_ms && job_is_no_allocate(step->job.job_id) &&
	    history->stepd_gone_ms && step->identity.created_ms)
		history->job_over_ms = clock_now_ms();
	history_read_notes(history, cg);
	/* A step that has not been killed cannot have the other marks. */
	if (!stuck_since_ms(history))
		return;
	if (!report->program_ms)
		report->program_ms = notes_mark_ms(cg, MARK_PROGRAM);
	report->drained = report->drained || notes_mark_ms(cg, MARK_DRAINED);
	report->recorded = report->recorded || notes_mark_ms(cg, MARK_REPORTED);
}

/*
 * A later run is at the step's path. If it has the very same cgroup, and found
 * processes in it, those are this step's survivors.
 */
static void give_way(struct tracked_step *step,
		     const struct step_identity *later,
		     const struct earlier_run_note *note)
{
	const struct step_identity *known = &step->identity;
	const bool has_left_survivors = known->inode == later->inode &&
					known->created_ms &&
					note->killed_ms > known->created_ms;

	step->facts.cgroup =
		has_left_survivors ? CGROUP_TAKEN_OVER : CGROUP_LOST;
	step->facts.survivors.finding = FOUND_UNKNOWN;
	step->has_earlier_run = false;
}

static enum learning learn_from_own_cgroup(const struct turn *turn)
{
	const struct node_config *config = &turn->context->config;
	struct tracked_step *step = turn->step;
	struct earlier_run_note earlier;
	struct step_identity identity = { 0 };

	if (identify(step, turn->cg, &identity) < 0)
		return LEARNING_FAILED;
	earlier = notes_read_earlier_run(turn->cg);
	if (!is_same_run(step, &identity)) {
		give_way(step, &identity, &earlier);
		return LEARNING_REPLACED;
	}
	turn->cg->stepd = identity.stepd;
	if (!step->found_ms)
		learn_name(turn, &identity);
	follow_stepd(step, identity.stepd, turn->context);
	/* Without a pidfd, nothing tells of slurmstepd's exit. */
	if (identity.stepd && step->stepd_fd < 0)
		tracked_step_due_by(step, clock_now_ms() + JANITOR_POLL_MS);
	step->facts.history.timeouts = timeouts_of(step, config);
	read_notes(step, turn->cg);
	/*
	 * A note of a SIGKILL after this run began is about this very run. A
	 * later run has written it, and is about to claim the cgroup.
	 */
	step->has_earlier_run = config->has_our_proctrack &&
				earlier.killed_ms &&
				earlier.killed_ms <= identity.created_ms;
	return LEARNING_DONE;
}

/*
 * The notes of a cgroup that has been taken over describe the later run. Only
 * the earlier_run note is about this step.
 */
static void learn_from_taken_cgroup(const struct turn *turn)
{
	const struct earlier_run_note note = notes_read_earlier_run(turn->cg);
	struct tracked_step *step = turn->step;
	struct step_facts *facts = &step->facts;

	if (!note.killed_ms) {
		tracked_step_lose_cgroup(step, turn->context);
		return;
	}
	/* This janitor has not seen the run killed, so it goes by the note. */
	if (!stuck_since_ms(&facts->history)) {
		const bool was_drained = note.drained_ms != 0;

		facts->history.killed_ms = note.killed_ms;
		facts->report.recorded = was_drained;
		facts->report.drained = was_drained;
		facts->report.ran_program = was_drained;
	}
	if (!facts->history.job_over_ms)
		facts->history.job_over_ms = note.killed_ms;
	tracked_step_learn_of_stepd(step, turn->context);
	facts->later_run_is_killed = notes_read_kill(turn->cg).first_ms != 0;
}

void tracked_step_lose_cgroup(struct tracked_step *step,
			      const struct context *context)
{
	step->facts.cgroup = CGROUP_LOST;
	step->facts.survivors.finding = FOUND_NOTHING;
	step->has_earlier_run = false;
	wakeup_clear(context, &step->exit_fd);
}

enum learning tracked_step_learn(struct turn *turn)
{
	const struct node_config *config = &turn->context->config;
	struct tracked_step *step = turn->step;
	int rc = -ENOENT;

	step->facts.has_other_proctrack = !config->has_our_proctrack;
	step->facts.site_has_program = *config->unkillable_program != '\0';
	if (step->facts.cgroup != CGROUP_LOST)
		rc = stepcg_open(&turn->cg, &config->layout, step->path);
	if (tree_vanished(rc))
		tracked_step_lose_cgroup(step, turn->context);
	else if (rc < 0)
		return LEARNING_FAILED;
	else if (step->facts.cgroup == CGROUP_OWN)
		return learn_from_own_cgroup(turn);
	else
		learn_from_taken_cgroup(turn);
	return LEARNING_DONE;
}

static void note_if_over(struct tracked_step *step)
{
	struct step_history *history = &step->facts.history;

	if (step->job.status != JOB_OVER || history->job_over_ms)
		return;
	history->job_over_ms = clock_now_ms();
	step->due_ms = 0;
}

void tracked_step_take_list(struct tracked_step *step,
			    const struct job_list *list)
{
	job_end_take_list(&step->job, list);
	note_if_over(step);
}

void tracked_step_take_answer(struct tracked_step *step,
			      const struct job_view *job)
{
	if (job->job_id)
		step->source.job_id = job->job_id;
	job_end_take_answer(&step->job, job);
	note_if_over(step);
}

void tracked_step_take_node_out(struct tracked_step *step, int64_t out_ms)
{
	step->facts.node_out_ms = out_ms;
	if (life_has_unnoted_drain(step->state, &step->facts))
		step->due_ms = 0;
}

bool tracked_step_needs_query(const struct tracked_step *step)
{
	const struct step_history *history = &step->facts.history;

	if (step->facts.cgroup != CGROUP_OWN || !step->found_ms ||
	    history->job_over_ms || job_is_no_allocate(step->job.job_id))
		return false;
	/*
	 * Survivors of the wait drain the node, whether the job is over or not.
	 */
	if (history->waiting_ms && life_has_survivors(step->state))
		return false;
	/*
	 * slurmd's list can miss the end of a job, for example while slurmd is
	 * down. That matters for a step whose slurmstepd is dead, since nobody
	 * else would ever end it.
	 */
	return history->stepd_gone_ms || step->job.status == JOB_IN_DOUBT;
}
