/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a seed makes users, administrators and faults do. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

#include "unit/support/unit.h"
#include "world.h"

static const struct {
	const char *name;
	int weight;
} kinds[ACTION_KINDS] = {
	[SUBMIT] = { "submit", 8 },
	[SRUN] = { "srun", 8 },
	[SRUN_AND_CANCEL] = { "srun, and cancel at once", 2 },
	[CANCEL] = { "cancel", 5 },
	[REQUEUE] = { "requeue", 5 },
	[SEND_SIGTERM] = { "scancel -s TERM", 1 },
	[EXIT_TASK] = { "a task exits", 3 },
	[ADMIN_DRAINS] = { "an administrator drains", 2 },
	[ADMIN_RESUMES] = { "an administrator resumes", 2 },
	[KILL_STEPD] = { "kill a slurmstepd", 5 },
	[STOP_STEPD] = { "stop a slurmstepd", 3 },
	[RESTART_SLURMD] = { "restart slurmd", 2 },
	[CRASH_SLURMD] = { "crash slurmd", 2 },
	[COLD_START_SLURMD] = { "cold start of slurmd", 1 },
	[SET_NODE_DOWN] = { "stop slurmd, and set the node down", 2 },
	[REBOOT_NODE] = { "crash the node", 2 },
	[STOP_CONTROLLER] = { "stop the controller", 2 },
	[COLD_START_CONTROLLER] = { "cold start of the controller", 1 },
	[SET_CLOCK] = { "set a clock", 3 },
	[BREAK_SPOOL] = { "full or read-only spool", 3 },
	[LOSE_MESSAGES] = { "lose messages", 2 },
	[DELAY_MESSAGES] = { "delay messages", 2 },
	[RESTART_JANITOR] = { "restart the janitor", 3 },
	[STALL_JANITOR] = { "stall the janitor", 2 },
};

/* Each history leaves some kinds out, so that the others meet more often. */
static enum action_kind draw_kind(uint64_t *seed, uint32_t allowed)
{
	for (;;) {
		enum action_kind kind = draw(seed, 0, ACTION_KINDS - 1);

		if ((allowed >> kind & 1) &&
		    draw(seed, 1, 8) <= kinds[kind].weight)
			return kind;
	}
}

static unsigned int draw_traits(uint64_t *seed)
{
	static const int one_in[] = { 2, 2, 3, 4, 5, 10, 4, 2 };
	unsigned int traits = 0;

	for (size_t i = 0; i < COUNT_OF(one_in); i++)
		traits |= (unsigned int)(draw(seed, 1, one_in[i]) == 1) << i;
	return traits;
}

struct history history_draw(uint64_t seed)
{
	struct history made = { .seed = seed,
				.is_calm = seed % 5 == 0,
				.hides_exits = seed % 3 == 0 };
	uint32_t allowed = 1 << SUBMIT;
	int64_t at_ms = 0;
	int64_t jobs;

	seed *= UINT64_C(0x9e3779b97f4a7c15);
	made.release = draw(&seed, 0, LAYOUT_COUNT - 1);
	made.timeouts.kill_wait_ms = draw(&seed, 0, 30) * SECOND_MS;
	made.timeouts.timeout_ms = draw(&seed, 1, 60) * SECOND_MS;
	made.cred_expire_ms = draw(&seed, 0, 1) ? 10000 : 120000;
	made.has_old_notes = !draw(&seed, 0, 7) && !made.is_calm;
	made.preempts = !draw(&seed, 0, 3) && !made.is_calm;
	made.count = (size_t)draw(&seed, 4, ACTIONS_MAX);
	jobs = draw(&seed, 1, JOBS);
	for (int kind = 0; kind < ACTION_KINDS; kind++)
		allowed |= (uint32_t)(draw(&seed, 0,
					   kind < KILL_STEPD ? 4 : 1) > 0)
			   << kind;
	if (made.is_calm)
		allowed &= (1U << RESTART_SLURMD) - 1;
	for (size_t i = 0; i < made.count; i++) {
		struct action *action = &made.actions[i];

		at_ms += draw(&seed, 1, draw(&seed, 0, 2) ? 10000 : 500);
		action->at_ms = at_ms;
		action->kind = i ? draw_kind(&seed, allowed) : SUBMIT;
		action->job = (int)draw(&seed, 0, jobs - 1);
		action->traits = draw_traits(&seed);
		action->span_ms =
			draw(&seed, 1, draw(&seed, 0, 1) ? 70000 : 5000);
	}
	return made;
}

void history_print(const struct history *history)
{
	static const char *const releases[] = { "22.05", "24.11", "25.11",
						"26.05" };

	printf("Slurm %s, KillWait=%" PRId64 ", UnkillableStepTimeout=%" PRId64
	       ", cred_expire=%" PRId64 "%s%s%s\n",
	       releases[history->release],
	       history->timeouts.kill_wait_ms / SECOND_MS,
	       history->timeouts.timeout_ms / SECOND_MS,
	       history->cred_expire_ms / SECOND_MS,
	       history->has_old_notes ? ", notes of 0.2.0" : "",
	       history->preempts ? ", a janitor that is preempted" : "",
	       history->hides_exits ? ", a kernel that hides exits" : "");
}

/* One of the job's steps that still has this process, or NULL. */
static struct step *choose_step(const struct action *action,
				enum process_role role)
{
	struct step *found[STEPS_MAX];
	size_t count = 0;

	FOR_EACH_STEP (step)
		if (step->run->job_id == FIRST_JOB_ID + (uint32_t)action->job &&
		    step->processes[role].is_alive)
			found[count++] = step;
	return count ? found[action->traits % count] : NULL;
}

static void act_on_step(const struct action *action)
{
	struct step *step =
		choose_step(action, action->kind == EXIT_TASK ? TASK : STEPD);

	if (!step)
		return;
	trace("  which is of step %u.%s", step->run->job_id, step->name);
	if (action->kind == SEND_SIGTERM) {
		step->must_term = slurmd_is_up();
	} else if (action->kind == EXIT_TASK) {
		process_signal(&step->processes[TASK], SIGKILL);
	} else if (action->kind == KILL_STEPD) {
		process_exit(&step->processes[STEPD]);
		step->run->is_troubled = true;
	} else {
		step->stopped_until_ms = MAX(step->stopped_until_ms,
					     world.now_ms + action->span_ms);
		step->was_stopped = true;
		process_update(&step->processes[STEPD]);
	}
}

static void set_clock(const struct action *action)
{
	int64_t step_ms = action->span_ms * (action->traits & 1 ? -3 : 3);
	int64_t which = pick(1, 3);

	trace("  by %" PRId64 " ms:%s%s", step_ms, which & 1 ? " node" : "",
	      which & 2 ? " controller" : "");
	world.node_clock_ms += which & 1 ? step_ms : 0;
	world.controller_clock_ms += which & 2 ? step_ms : 0;
}

static int64_t *fault_of(enum action_kind kind)
{
	switch (kind) {
	case STOP_CONTROLLER:
		return &world.until.controller_away_ms;
	case BREAK_SPOOL:
		return &world.until.spool_broken_ms;
	case LOSE_MESSAGES:
		return &world.until.messages_lost_ms;
	case DELAY_MESSAGES:
		return &world.until.messages_late_ms;
	default:
		return &world.until.janitor_stalled_ms;
	}
}

void history_act(const struct action *action)
{
	enum action_kind kind = action->kind;

	trace("* %s (job %d, traits %#x, for %s)", kinds[kind].name,
	      FIRST_JOB_ID + action->job, action->traits,
	      span_word(action->span_ms).str);
	switch (kind) {
	case SUBMIT:
		controller_submit(action);
		break;
	case SRUN:
	case SRUN_AND_CANCEL:
		controller_srun(action);
		if (kind == SRUN_AND_CANCEL)
			controller_end_job(action->job, false);
		break;
	case CANCEL:
	case REQUEUE:
		controller_end_job(action->job, kind == REQUEUE);
		break;
	case SEND_SIGTERM:
	case EXIT_TASK:
	case KILL_STEPD:
	case STOP_STEPD:
		act_on_step(action);
		break;
	case ADMIN_DRAINS:
	case ADMIN_RESUMES:
		controller_admin(kind == ADMIN_DRAINS);
		break;
	case RESTART_SLURMD:
	case CRASH_SLURMD:
	case COLD_START_SLURMD:
		slurmd_stop(action->span_ms, kind != CRASH_SLURMD,
			    kind == COLD_START_SLURMD);
		break;
	case SET_NODE_DOWN:
		slurmd_stop(action->span_ms, true, false);
		controller_fail_node();
		break;
	case REBOOT_NODE:
		slurmd_stop(action->span_ms, false, false);
		kernel_halt();
		kernel_boot();
		controller_fail_node();
		break;
	case COLD_START_CONTROLLER:
		controller_forget_jobs();
		break;
	case SET_CLOCK:
		set_clock(action);
		break;
	case RESTART_JANITOR:
		host_stop_janitor();
		if (slurmd_is_up())
			host_start_janitor();
		break;
	default:
		*fault_of(kind) = world.now_ms + action->span_ms;
	}
}
