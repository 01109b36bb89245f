/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor knows of one step, and what it does about it each round. */
#include "plugins/proctrack/cgroup2x/janitor/dossier.h"

#include <sys/stat.h>

#include "common/cgroup/kill.h"
#include "common/cgroup/memory.h"
#include "common/policy/backoff.h"
#include "common/util/clock.h"
#include "plugins/proctrack/cgroup2x/janitor/bomb.h"
#include "plugins/proctrack/cgroup2x/janitor/program.h"
#include "plugins/proctrack/cgroup2x/janitor/sweep.h"

/* A step that is being made or removed has no slurmstepd for a moment. */
#define ORPHAN_MS 1500
/* How far apart the controller is asked, at most. */
#define ASK_STARVED_MS 1000
#define ASK_FAILING_MS 3000
#define ASK_OTHERWISE_MS 15000
/* A step that is older than its job's run by this is of an earlier run. */
#define EARLIER_RUN_MS 1000
/* Slurm 22.05 sends its drain without waiting for it to arrive. */
#define LAST_VIEW_MS 1000

void dossier_identify(const struct stepcg *cg, struct step_identity *identity)
{
	struct stat status = { 0 };

	fstat(cg->step_fd, &status);
	identity->inode = status.st_ino;
	identity->has_owner = notes_read_owner(cg, &identity->owner) == 0;
}

bool dossier_matches(const struct dossier *dossier,
		     const struct step_identity *identity)
{
	return dossier->identity.inode == identity->inode &&
	       dossier->identity.owner.created_ms == identity->owner.created_ms;
}

struct dossier *dossier_create(const struct stepcg *cg,
			       const struct step_identity *identity,
			       const struct office *office)
{
	struct dossier *dossier = calloc(1, sizeof(*dossier));
	struct event_source *source;

	if (!dossier)
		return NULL;
	source = &dossier->source;
	dossier->identity = *identity;
	dossier->opened_ms = clock_now_ms();
	scan_name_step(cg, &dossier->name);
	if (identity->has_owner)
		dossier->name.job_id = identity->owner.job_id;
	source->job_id = dossier->name.job_id;
	source->uid = identity->has_owner ? identity->owner.uid : NO_UID;
	text_copy(source->user, sizeof(source->user), identity->owner.user);
	text_copy(source->step, sizeof(source->step), dossier->name.step);
	text_copy(source->node, sizeof(source->node), office->site.node);
	return dossier;
}

void dossier_destroy(struct dossier *dossier)
{
	free(dossier);
}

/* cg is NULL once the cgroup has gone. */
static void look_at_stepd(struct dossier *dossier, const struct stepcg *cg,
			  int64_t now_ms)
{
	const struct step_owner *owner = &dossier->identity.owner;
	pid_t stepd = 0;

	if (dossier->identity.has_owner)
		stepd = notes_owner_lives(owner) ? owner->stepd : 0;
	else if (cg)
		stepd = stepcg_find_stepd(cg);
	dossier->ending.stepd_lives = stepd != 0;
	if (stepd)
		dossier->stepd_gone_ms = 0;
	else if (!dossier->stepd_gone_ms)
		dossier->stepd_gone_ms = now_ms;
	if (stepd && cg)
		pulse_take(&dossier->pulse, stepd, cg, now_ms);
	else
		dossier->pulse = (struct pulse){ 0 };
	/* One that was starving as its job ended gets no second chance. */
	dossier->ending.stepd_failing =
		pulse_is_failing(&dossier->pulse, now_ms) ||
		(dossier->ending.stepd_failing && dossier->ending.job_over);
}

static void read_notes(struct dossier *dossier, const struct stepcg *cg,
		       const struct site *site)
{
	struct ending *ending = &dossier->ending;

	ending->kill_wait_ms = site->kill_wait_ms;
	ending->timeout_ms = site->unkillable_ms;
	ending->has_program = *site->unkillable_program;
	if (!ending->killed_ms)
		ending->killed_ms = notes_time_ms(cg, NOTE_KILL);
	dossier->was_reported =
		ending->killed_ms && notes_time_ms(cg, NOTE_REPORTED);
	ending->waiting_ms = notes_time_ms(cg, NOTE_WAIT);
	ending->emptied = ending->waiting_ms && notes_time_ms(cg, NOTE_EMPTY);
}

/* Slurm holds its SIGKILL back for a core dump, but not its timer. */
static bool dumps_past_kill_wait(const struct dossier *dossier,
				 const struct stepcg *cg, int64_t now_ms)
{
	int64_t term_ms = notes_time_ms(cg, NOTE_TERM);

	return term_ms && now_ms > term_ms + dossier->ending.kill_wait_ms &&
	       stepcg_is_dumping(cg);
}

/* How often to ask about the job; 0 if this step gives no cause to. */
static int64_t ask_interval_ms(const struct dossier *dossier,
			       const struct stepcg *cg, int64_t now_ms)
{
	const struct ending *ending = &dossier->ending;

	if (ending->stepd_failing)
		return dossier->pulse.straining_ms ? ASK_STARVED_MS :
						     ASK_FAILING_MS;
	if (ending->waiting_ms)
		return 0;
	if (dossier->needs_no_grace)
		return ASK_FAILING_MS;
	if (!ending->stepd_lives)
		return now_ms - dossier->stepd_gone_ms >= ORPHAN_MS ?
			       ASK_OTHERWISE_MS :
			       0;
	return dossier->witness.resisting ||
			       dumps_past_kill_wait(dossier, cg, now_ms) ?
		       ASK_FAILING_MS :
		       0;
}

static void learn_of_job(struct dossier *dossier, const struct stepcg *cg,
			 struct office *office, int64_t now_ms)
{
	int64_t interval_ms = ask_interval_ms(dossier, cg, now_ms);
	const struct job_view *job;

	/* Past its deadline, a step of a running job can stay for days. */
	if (interval_ms)
		inquiries_ask(office->inquiries, &dossier->name,
			      dossier->witness.overdue ? ASK_OTHERWISE_MS :
							 interval_ms);
	/* The answer may be to the question of another step of the job. */
	job = inquiries_answer(office->inquiries, &dossier->name,
			       dossier->opened_ms - 1);
	if (!job)
		return;
	if (job->job_id)
		dossier->source.job_id = job->job_id;
	if (job->over) {
		dossier->ending.job_over = true;
		dossier->ending.job_ended_ms = job->ended_ms;
	} else if (job->restarted && dossier->identity.has_owner &&
		   !dossier->ending.stepd_lives &&
		   dossier->identity.owner.created_ms + EARLIER_RUN_MS <
			   job->started_ms) {
		dossier->ending.job_over = true;
		dossier->ending.job_ended_ms = job->started_ms;
	}
}

/* With room, it can pass the SIGTERM on, and nobody waits for KillWait. */
static void feed_stepd(struct dossier *dossier, const struct stepcg *cg,
		       struct office *office)
{
	if (dossier->fed || !dossier->ending.job_over ||
	    !dossier->ending.stepd_failing || !dossier->pulse.straining_ms)
		return;
	dossier->fed = true;
	if (memory_make_room_for_stepd(cg) == 0)
		report_log(office->reporter, REPORT_INFO,
			   "the slurmstepd of step %s is starved of memory and "
			   "its job has ended; raised the job's limit to make "
			   "room for it",
			   event_step_word(&dossier->source).str);
}

static void kill_when_due(struct dossier *dossier, const struct stepcg *cg,
			  struct office *office, int64_t now_ms)
{
	if (now_ms < dossier->next_kill_ms ||
	    sweep_kill(dossier, cg, office) < 0)
		return;
	if (!dossier->ending.killed_ms)
		dossier->ending.killed_ms = now_ms;
	dossier->next_kill_ms = backoff_next_kill_ms(clock_now_ms(), NEVER_MS,
						     dossier->kills++);
}

static void drain_when_due(struct dossier *dossier, const struct stepcg *cg,
			   struct office *office, int64_t now_ms)
{
	const struct ending *ending = &dossier->ending;

	dossier->must_drain = false;
	if (!dossier->witness.resisting || !dossier->witness.overdue)
		return;
	/* Once only: an administrator may resume the node regardless. */
	if (office->drained_ms >= ending_since_ms(ending) + ending->timeout_ms)
		dossier->drained = true;
	if (dossier->drained)
		notes_mark(cg, NOTE_DRAINED);
	if (now_ms < ending_drain_ms(ending))
		return;
	dossier->must_drain =
		!dossier->drained && !notes_time_ms(cg, NOTE_DRAINED);
	if (ending->has_program && !dossier->ran_program &&
	    notes_mark(cg, NOTE_PROGRAM) != -EEXIST)
		program_run(office, &dossier->source);
	dossier->ran_program = true;
}

void dossier_review(struct dossier *dossier, const struct stepcg *cg,
		    struct office *office)
{
	struct ending *ending = &dossier->ending;
	int64_t now_ms = clock_now_ms();

	dossier->seen_ms = office->round_ms;
	look_at_stepd(dossier, cg, now_ms);
	/* It may have died while it had its storm paused. */
	if (!ending->stepd_lives && stepcg_is_paused(cg))
		stepcg_pause(cg, false);
	read_notes(dossier, cg, &office->site);
	bomb_watch(dossier, cg, office);
	if (!ending->job_over)
		learn_of_job(dossier, cg, office, now_ms);
	bomb_judge(dossier, cg);
	feed_stepd(dossier, cg, office);
	if (now_ms >= ending_kill_ms(ending))
		kill_when_due(dossier, cg, office, now_ms);
	witness_observe(
		&dossier->witness, cg, ending, &dossier->source,
		ending->job_over && pulse_is_stuck(&dossier->pulse, now_ms) ?
			dossier->pulse.blocked_tid :
			0,
		office->reporter);
	drain_when_due(dossier, cg, office, now_ms);
	if (!ending->stepd_lives && now_ms >= ending_kill_ms(ending) &&
	    !dossier->witness.resisting)
		sweep_remove(dossier, cg, office);
}

static bool awaits_last_view(const struct dossier *dossier,
			     const struct office *office)
{
	return *dossier->witness.reason && dossier->stepd_gone_ms &&
	       office->viewed_ms < dossier->stepd_gone_ms + LAST_VIEW_MS;
}

bool dossier_is_closed(struct dossier *dossier, struct office *office)
{
	if (dossier->seen_ms == office->round_ms)
		return false;
	dossier->must_drain = false;
	witness_conclude(&dossier->witness, 0, &dossier->source,
			 office->reporter);
	if (!*dossier->witness.reason)
		return true;
	/* Slurm's timer may yet drain the node for this step. */
	look_at_stepd(dossier, NULL, clock_now_ms());
	return !dossier->ending.stepd_lives &&
	       !awaits_last_view(dossier, office);
}

static bool is_in_the_balance(const struct dossier *dossier, int64_t now_ms)
{
	const struct ending *ending = &dossier->ending;
	int64_t drain_ms = ending_drain_ms(ending);

	if (dossier->witness.overdue)
		return dossier->witness.resisting && drain_ms != NEVER_MS &&
		       now_ms <= drain_ms;
	return dossier->witness.resisting ||
	       (ending->job_over && !dossier->told_of_helpers) ||
	       (dossier->pulse.blocked_tid &&
		now_ms - dossier->pulse.blocked_ms < ending->timeout_ms) ||
	       dossier->pulse.straining_ms;
}

void dossier_add_to_agenda(const struct dossier *dossier,
			   const struct office *office, struct agenda *agenda)
{
	const struct witness *witness = &dossier->witness;
	int64_t view_ms = NEVER_MS;

	agenda->alert =
		agenda->alert || is_in_the_balance(dossier, office->round_ms);
	agenda->bomb = agenda->bomb || dossier->is_bomb;
	/* After a restart, a stuck slurmstepd takes some rounds to be sure of.
	 */
	agenda->stuck = agenda->stuck || witness->resisting ||
			(dossier->was_reported && dossier->pulse.blocked_tid);
	agenda->must_drain = agenda->must_drain || dossier->must_drain;
	if (awaits_last_view(dossier, office))
		view_ms = dossier->stepd_gone_ms + LAST_VIEW_MS;
	else if (witness->resisting || *witness->reason)
		view_ms = ending_view_ms(&dossier->ending, office->viewed_ms);
	agenda->view_due_ms = MIN(agenda->view_due_ms, view_ms);
	/* Dossiers come youngest first; the oldest that is still stuck wins. */
	if (*witness->reason &&
	    (witness->resisting || !agenda->reason_is_stuck)) {
		agenda->reason = witness->reason;
		agenda->source = &dossier->source;
		agenda->reason_is_stuck = witness->resisting;
	}
}
