/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A model of slurmstepd, from its mgr.c, req.c and step_terminate_monitor.c,
 * with the notes that our proctrack plugin writes on the way.
 */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/xattr.h>

#include "common/cgroup/notes.h"
#include "world.h"

static struct stepcg *open_cgroup(const struct step *step)
{
	static const struct layout layout = { .hierarchy = HIERARCHY_V2,
					      .mount = "cgroup" };
	struct stepcg *cg = NULL;

	if (stepcg_open(&cg, &layout, step->path) < 0)
		abort();
	return cg;
}

static void mark(const struct step *step, enum mark which)
{
	scoped_stepcg struct stepcg *cg = open_cgroup(step);

	notes_mark(cg, which);
}

static void note(const struct step *step,
		 void (*write)(const struct stepcg *cg))
{
	scoped_stepcg struct stepcg *cg = open_cgroup(step);

	write(cg);
}

static void kill_cgroup(const struct step *step)
{
	FOR_EACH_STEP (other) {
		if (strcmp(other->path, step->path) != 0)
			continue;
		other->slurm_has_killed = true;
		if (!other->sigkill_ms)
			other->sigkill_ms = world.now_ms;
		process_signal(&other->processes[TASK], SIGKILL);
		process_signal(&other->processes[CHILD], SIGKILL);
	}
}

static void claim(const struct step *step)
{
	const struct history *history = world.history;
	const pid_t pid = step->processes[STEPD].pid;
	const bool knows_run =
		!strcmp(step->name, "batch") || history->release > LAYOUT_22_05;
	scoped_stepcg struct stepcg *cg = open_cgroup(step);
	struct text owner = { 0 };

	if (!cgroup_is_empty(step)) {
		kill_cgroup(step);
		notes_inherit(cg);
	}
	notes_clear_last_run(cg);
	text_add(&owner,
		 "%u 1000 %d %d %" PRId64 " %" PRId64 " %" PRId64 " 0 0",
		 step->run->job_id, pid, pid, world.now_ms,
		 history->timeouts.kill_wait_ms, history->timeouts.timeout_ms);
	if (!history->has_old_notes)
		text_add(&owner, " %u %" PRIu64,
			 knows_run ? step->run->number : 0, step->run->sluid);
	if (fsetxattr(cg->step_fd, "trusted.cgroup2x.owner", owner.str,
		      owner.length, 0) < 0)
		abort();
}

static struct word base32(uint64_t number)
{
	struct word word = { "" };

	for (int i = 12; i >= 0; i--, number >>= 5)
		word.str[i] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"[number & 31];
	return word;
}

static void name_step(struct step *step, int srun)
{
	struct text path = { 0 };

	if (srun < 0)
		snprintf(step->name, sizeof(step->name), "batch");
	else
		snprintf(step->name, sizeof(step->name), "%d", srun);
	if (world.history->release >= LAYOUT_26_05)
		text_add(&path, SCOPE "/s%s", base32(step->run->sluid).str);
	else
		text_add(&path, SCOPE "/job_%u", step->run->job_id);
	text_add(&path, "/step_%s", step->name);
	text_copy(step->path, sizeof(step->path), path.str);
}

void stepd_launch(const struct message *message)
{
	const unsigned int traits = message->traits;
	const int64_t later_ms = world.now_ms + message->span_ms;
	struct step *step = &world.steps[world.step_count++];
	struct process *child = &step->processes[CHILD];

	*step = (struct step){
		.run = message->run,
		.traits = traits,
		.created_ms = world.now_ms,
		.launched_ms = traits & LAUNCH_HANGS ? later_ms :
						       world.now_ms + LAUNCH_MS,
		.stopped_until_ms = traits & STEPD_HANGS ? NEVER_MS : 0,
	};
	name_step(step, message->srun);
	trace("step %u.%s of run %u starts", step->run->job_id, step->name,
	      step->run->number);
	FOR_EACH_STEP (other)
		if (other != step && !strcmp(other->path, step->path))
			other->is_replaced = true;
	cgroup_make(step);
	process_start(step, STEPD);
	claim(step);
	process_start(step, TASK);
	if (traits & CHILD_IS_UNKILLABLE)
		child->unkillable_until_ms =
			traits & CHILD_NEVER_DIES ? NEVER_MS :
						    later_ms + message->span_ms;
	if (traits & HAS_CHILD)
		process_start(step, CHILD);
	is_due(step->launched_ms);
}

bool stepd_is_alive(const struct step *step)
{
	return step->processes[STEPD].is_alive;
}

/* The timer counts whole seconds. */
static void kill_step(struct step *step)
{
	trace("slurmstepd kills step %u.%s", step->run->job_id, step->name);
	if (!step->timer_ms)
		step->timer_ms = world.now_ms + pick(0, 999) +
				 world.history->timeouts.timeout_ms;
	if (step->is_replaced)
		return;
	note(step, notes_mark_kill);
	kill_cgroup(step);
}

static void take_requests(struct step *step)
{
	if (step->must_term && !step->is_replaced) {
		trace("slurmstepd sends SIGTERM to step %u.%s",
		      step->run->job_id, step->name);
		process_signal(&step->processes[TASK], SIGTERM);
		note(step, notes_add_sigterm);
	}
	if (step->must_kill)
		kill_step(step);
	if (step->must_term || step->must_kill)
		is_due(world.now_ms + 1);
	step->must_term = step->must_kill = false;
}

/* It stays until it has told the controller. */
static void finish(struct step *step, bool is_empty)
{
	if (!is_empty && !step->has_sent_drain) {
		controller_hear_unkillable();
		if (step->timer_is_late)
			deadlines_note_late_timer();
	}
	step->has_sent_drain |= !is_empty;
	if (!strcmp(step->name, "batch") &&
	    !controller_hear_script_end(step->run)) {
		is_due(world.now_ms + 5 * SECOND_MS);
		return;
	}
	trace("slurmstepd of step %u.%s exits", step->run->job_id, step->name);
	process_exit(&step->processes[STEPD]);
	if (!step->is_replaced)
		cgroup_remove(step);
	step->run->is_troubled |= !is_empty || step->is_replaced;
}

void stepd_act(struct step *step)
{
	if (!stepd_is_alive(step) || !is_due(step->stopped_until_ms) ||
	    !is_due(step->launched_ms))
		return;
	if (step->stopped_until_ms) {
		step->stopped_until_ms = 0;
		step->timer_is_late =
			step->timer_ms && step->timer_ms < world.now_ms;
		process_update(&step->processes[STEPD]);
	}
	take_requests(step);
	if (!step->processes[TASK].is_alive && !step->is_waiting) {
		step->is_waiting = true;
		kill_step(step);
		if (!step->is_replaced)
			mark(step, MARK_WAIT);
	}
	if (step->is_waiting && (step->is_replaced || cgroup_is_empty(step))) {
		if (!step->is_replaced)
			mark(step, MARK_EMPTY);
		finish(step, true);
	} else if (step->timer_ms && is_due(step->timer_ms)) {
		finish(step, false);
	}
}
