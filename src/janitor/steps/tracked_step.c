/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor knows of one run of a step, and how it learns that. */
#include "janitor/steps/tracked_step.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "common/cgroup/stepd.h"
#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "janitor/slurm/ids.h"
#include "janitor/steps/thresholds.h"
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

void tracked_step_destroy(struct tracked_step *step,
			  const struct context *context)
{
	wakeup_clear(context, &step->stepd_fd);
	wakeup_clear(context, &step->exit_fd);
	stuck_report_drop_evidence(&step->report);
	free(step);
}

int step_identify(const struct tracked_step *step, const struct stepcg *cg,
		  struct step_identity *identity)
{
	struct stat status;
	struct stepd_process stepd;

	if (fstat(cg->step_fd, &status) < 0)
		return last_error();
	identity->inode = status.st_ino;
	identity->has_owner = notes_read_owner(cg, &identity->owner) == 0;
	/* In its job's pid namespace, slurmstepd notes a pid that is not ours.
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

bool tracked_step_matches(const struct tracked_step *step,
			  const struct step_identity *identity)
{
	const struct step_identity *known = &step->identity;

	if (!step->found_ms)
		return true;
	if (known->inode != identity->inode ||
	    known->has_owner != identity->has_owner)
		return false;
	/* Without an owner, only a younger slurmstepd shows a new run. */
	return known->has_owner ? identity->created_ms == known->created_ms :
				  identity->created_ms <=
					  known->created_ms + BIRTH_SLACK_MS;
}

/*
 * A healthy end takes several notes, and none needs a look at once. A new owner
 * does: a revocation ends only the steps that were known before it.
 */
void tracked_step_notice(struct tracked_step *step, const struct layout *layout)
{
	const struct step_history *history = &step->history;
	char location[PATH_MAX];

	scan_locate(layout, step->path, location);
	if (!step->due_ms || history->job_over_ms || ending_since_ms(history) ||
	    notes_claimed_ms(location) != step->identity.owner.created_ms)
		step->due_ms = 0;
	else
		step->due_ms = MIN(step->due_ms,
				   clock_now_ms() +
					   ending_slow_ms(&history->timeouts));
}

static void learn_name(struct tracked_step *step, const struct stepcg *cg,
		       const struct step_identity *identity,
		       const struct context *context)
{
	struct event_source *source = &step->source;

	step->found_ms = clock_now_ms();
	step->identity = *identity;
	scan_name_step(cg, &step->name);
	if (identity->has_owner)
		step->name.job_id = identity->owner.job_id;
	source->job_id = step->name.job_id;
	source->uid = identity->has_owner ? identity->owner.uid : NO_UID;
	if (identity->has_owner)
		notes_read_names(cg, source);
	text_copy(source->step, sizeof(source->step), step->name.step);
	text_copy(source->node, sizeof(source->node), context->config.node);
	step->job = (struct job_end){
		.job_id = step->name.job_id,
		.sluid = identity->owner.sluid ? identity->owner.sluid :
						 step->name.sluid,
		.run = identity->owner.run,
	};
	/* The stock plugin wipes no notes of an earlier run. */
	if (!identity->has_owner)
		notes_clear_before(cg, identity->created_ms);
}

static void follow_stepd(struct tracked_step *step, pid_t stepd,
			 const struct context *context)
{
	if (stepd != step->identity.stepd || step->stepd_fd < 0)
		wakeup_set(context, &step->stepd_fd,
			   stepd ? pidfd_watch(stepd) : -ESRCH, EPOLLIN,
			   &step->due_ms);
	step->identity.stepd = stepd;
	if (stepd)
		step->history.stepd_gone_ms = 0;
	else if (!step->history.stepd_gone_ms)
		step->history.stepd_gone_ms = clock_now_ms();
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

static struct step_timeouts timeouts_of(const struct tracked_step *step,
					const struct node_config *config)
{
	struct step_timeouts present = config_timeouts(config, step->name.step);
	struct step_timeouts timeouts = step->identity.owner.timeouts;

	if (!step->identity.owner.has_timeouts)
		return present;
	/* slurmd goes by the present KillWait, and neither is cut short. */
	timeouts.kill_wait_ms =
		MAX(timeouts.kill_wait_ms, present.kill_wait_ms);
	return timeouts;
}

/* A later run wipes the notes before it names itself as their owner. */
static void read_time(int64_t *time_ms, const struct stepcg *cg, enum mark mark)
{
	if (!*time_ms)
		*time_ms = notes_mark_ms(cg, mark);
}

static void read_notes(struct tracked_step *step, const struct stepcg *cg)
{
	struct step_history *history = &step->history;

	if (!history->first_kill_ms)
		history->first_kill_ms = notes_read_kill(cg).first_ms;
	if (history->first_kill_ms && !history->killed_ms)
		history->killed_ms = kill_note_latest_ms(notes_read_kill(cg));
	read_time(&history->waiting_ms, cg, MARK_WAIT);
	/* The owner can send more, but only the first since the end counts. */
	if (history->term_ms < history->job_over_ms && !step->kills)
		history->term_ms =
			MAX(history->term_ms, notes_read_sigterm(cg).latest_ms);
	if (history->waiting_ms && !history->emptied)
		history->emptied = notes_mark_ms(cg, MARK_EMPTY) != 0;
	if (!ending_since_ms(history))
		return;
	if (!history->helpers_killed_ms) {
		const struct helpers_note note = notes_read_helpers(cg);

		history->helpers_killed_ms = MAX(note.began_ms, note.ended_ms);
	}
	step->killed_helpers =
		step->killed_helpers || history->helpers_killed_ms;
	read_time(&step->program_ms, cg, MARK_PROGRAM);
	step->drained = step->drained || notes_mark_ms(cg, MARK_DRAINED);
	step->report.recorded =
		step->report.recorded || notes_mark_ms(cg, MARK_REPORTED);
}

void tracked_step_learn(struct tracked_step *step, const struct stepcg *cg,
			const struct step_identity *identity,
			const struct context *context)
{
	if (!step->found_ms)
		learn_name(step, cg, identity, context);
	follow_stepd(step, identity->stepd, context);
	step->history.timeouts = timeouts_of(step, &context->config);
	read_time(&step->history.job_over_ms, cg, MARK_JOB_OVER);
	/* A job of "srun --no-allocate" is nothing but its step. */
	if (job_is_no_allocate(step->job.job_id) && !identity->stepd &&
	    step->identity.created_ms && !step->history.job_over_ms)
		step->history.job_over_ms = clock_now_ms();
	read_notes(step, cg);
}

static void note_if_over(struct tracked_step *step)
{
	if (step->job.status != JOB_OVER || step->history.job_over_ms)
		return;
	step->history.job_over_ms = clock_now_ms();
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

bool tracked_step_is_drained_for(const struct tracked_step *step,
				 const struct context *context)
{
	return step->report.resisting && step->report.overdue &&
	       !step->drained &&
	       context->drained_ms >= ending_since_ms(&step->history) +
					      step->history.timeouts.timeout_ms;
}

bool tracked_step_needs_query(const struct tracked_step *step)
{
	const struct step_history *history = &step->history;

	if (step->role != ROLE_CURRENT || !step->found_ms ||
	    history->job_over_ms || job_is_no_allocate(step->job.job_id))
		return false;
	/* Its slurmstepd has ended it, and it drains the node either way. */
	if (history->waiting_ms && history->has_survivors)
		return false;
	/* Slurm tells nobody of a job's end while slurmd is away. */
	return history->stepd_gone_ms || step->job.status == JOB_IN_DOUBT;
}
