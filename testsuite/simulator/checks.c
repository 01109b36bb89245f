/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's promises, held against what the models know. */
#include <signal.h>
#include <string.h>

#include "world.h"

#include "janitor/drain/thresholds.h"
#include "janitor/thresholds.h"

/* From a question after one second to one in five minutes. */
#define QUESTIONS_TO_SLOW_DOWN 10
/* Around one firing of Slurm's timer, with its drain and its resume. */
#define CALLS_FOR_A_STUCK_STEP 16

static struct {
	int janitors;
	int questions[JOBS];
	int node_calls;
	int64_t read_ms;
	int64_t admin_ms; /* when a drain that must stay was set, or 0 */
} seen;

void checks_reset(void)
{
	memset(&seen, 0, sizeof(seen));
	deadlines_reset();
}

void check_signal(const struct process *process, int signal)
{
	const struct step *step = process->step;
	const struct run *run = step->run;

	if (signal != SIGCONT && !process->is_killed)
		trace("the janitor sends signal %d to pid %d of step %u.%s",
		      signal, process->pid, run->job_id, step->name);
	if (!run->ended_ms)
		violate("the janitor signalled step %u.%s of a running job",
			run->job_id, step->name);
	if (signal == SIGKILL && process != &step->processes[STEPD] &&
	    !step->slurm_has_killed && !process->is_killed &&
	    (step->term_ms + MAX(world.history->timeouts.kill_wait_ms, 5000) <
		     run->ended_ms ||
	     world.now_ms <
		     step->term_ms + world.history->timeouts.kill_wait_ms))
		violate("step %u.%s got SIGKILL without KillWait after SIGTERM",
			run->job_id, step->name);
}

/* These are the limits that doc/internals/janitor.md gives. */
bool step_may_be_left(const struct step *step)
{
	const struct run *later = controller_running(step->run->job_id);

	if (stepd_is_alive(step) && !step->end_was_saved)
		return true;
	if (!later)
		return false;
	/* Nothing tells it from the steps of the run that has its id now. */
	return later->number <= step->run->number || stepd_is_alive(step) ||
	       world.history->has_old_notes ||
	       (world.history->release == LAYOUT_22_05 &&
		strcmp(step->name, "batch") != 0);
}

static bool is_in_use(const struct step *step)
{
	FOR_EACH_STEP (other) {
		if (strcmp(other->path, step->path) != 0)
			continue;
		if (stepd_is_alive(other) || !other->run->ended_ms ||
		    step_may_be_left(other))
			return true;
	}
	return !cgroup_is_empty(step);
}

void check_nothing_is_left(void)
{
	FOR_EACH_STEP (step) {
		if (!step->run->ended_ms || step_may_be_left(step))
			continue;
		if (cgroup_exists(step) && !is_in_use(step))
			violate("the cgroup of step %u.%s is left",
				step->run->job_id, step->name);
		for (enum process_role role = TASK; role < ROLES; role++) {
			const struct process *process = &step->processes[role];

			if (process->is_alive && !process->is_killed)
				violate("step %u.%s has outlived its job",
					step->run->job_id, step->name);
			if (process->is_alive && !step->was_drained_for &&
			    !controller_node_is_drained())
				violate("step %u.%s is stuck on a node in "
					"service",
					step->run->job_id, step->name);
		}
	}
}

void check_admin_drain(bool is_set)
{
	seen.admin_ms = is_set ? world.now_ms : 0;
	deadlines_note_admin();
	/* An administrator may return a node with what is stuck on it. */
	FOR_EACH_STEP (step)
		step->was_drained_for |= !is_set &&
					 controller_node_is_drained() &&
					 (step->processes[TASK].is_killed ||
					  step->processes[CHILD].is_killed);
}

bool admin_drain_must_stay(void)
{
	return seen.admin_ms != 0;
}

void check_node_read(void)
{
	seen.read_ms = world.now_ms;
}

/* The two races of doc/internals/janitor.md. */
void check_overwrite(bool by_janitor)
{
	if (by_janitor ? seen.admin_ms >= seen.read_ms :
			 seen.admin_ms + UNSEEN_MAX_MS >= world.now_ms)
		seen.admin_ms = 0;
}

void check_undrain(void)
{
	check_overwrite(true);
	if (seen.admin_ms)
		violate("the janitor lifted an administrator's drain");
}

void check_janitor_start(void)
{
	seen.janitors++;
}

void check_question(uint32_t job_id)
{
	bool is_troubled = false;

	seen.questions[job_id - FIRST_JOB_ID]++;
	FOR_EACH_STEP (step)
		is_troubled |= step->run->job_id == job_id &&
			       (step->run->is_troubled || step->run->ended_ms);
	if (!is_troubled)
		violate("the janitor asked about job %u, which is healthy",
			job_id);
}

void check_node_call(void)
{
	seen.node_calls++;
}

void check_calls(void)
{
	const int span_ms = (int)(world.now_ms - world.start_ms);
	int steps[JOBS] = { 0 };
	int stuck = 0;

	FOR_EACH_STEP (step) {
		steps[step->run->job_id - FIRST_JOB_ID]++;
		stuck += (step->traits & (CHILD_IS_UNKILLABLE | STEPD_HANGS)) ||
			 step->was_stopped;
	}
	for (int job = 0; job < JOBS; job++)
		if (seen.questions[job] >
		    (seen.janitors + steps[job]) * QUESTIONS_TO_SLOW_DOWN +
			    span_ms / (RETRY_CAP_MS * 3 / 4))
			violate("%d questions about job %d",
				seen.questions[job], FIRST_JOB_ID + job);
	if (seen.node_calls >
	    (stuck ? (stuck + seen.janitors) * CALLS_FOR_A_STUCK_STEP : 0))
		violate("%d calls about the node, for %d stuck steps",
			seen.node_calls, stuck);
}
