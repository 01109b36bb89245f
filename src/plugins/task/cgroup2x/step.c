/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the features of the task plugin can ask of the step, and do to it. */
#include "plugins/task/cgroup2x/step.h"

#include <signal.h>

#include "common/cgroup/hold.h"
#include "common/cgroup/kill.h"
#include "common/cgroup/notes.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/thresholds.h"

bool step_enforces(const struct step *step)
{
	return step->settings.value[SETTING_ENFORCE];
}

/*
 * On v1 a held process is in a freezer cgroup below the step's. The stock
 * proctrack plugin would neither list it nor kill it there.
 */
bool step_can_hold(const struct step *step)
{
	return hold_is_possible(step->cg) &&
	       (step->cg->hierarchy == HIERARCHY_V2 ||
		step->config->has_our_proctrack);
}

bool step_ends_at_first_kill(const struct step *step)
{
	return !step->is_extern &&
	       (step->has_oom_kill_step ||
		(step_enforces(step) &&
		 step->settings.value[SETTING_OOM_POLICY] == POLICY_KILL_STEP));
}

/*
 * Only the tasks are killed, so on a single node the user's task epilog still
 * runs. On several nodes Slurm signals the step too, which can hit the epilog.
 */
static void kill_here(const struct step *step, unsigned int flags)
{
	int rc = stepcg_kill(step->cg, REACH_TASKS, flags);

	if (rc < 0)
		report_log(step->reporter, REPORT_INFO,
			   "cannot kill all of the step: %s",
			   error_word(rc).str);
	notes_mark_kill(step->cg);
}

void step_kill(struct step *step)
{
	/* Kill only once. A step that is still in its grace can be killed. */
	if (step->ended && !step->kill_ms)
		return;
	step->ended = true;
	step->kill_ms = 0;
	kill_here(step, 0);
	if (step_spans_nodes(step))
		step->end_everywhere(step, true);
}

void step_send_sigterm(const struct step *step)
{
	stepcg_terminate(step->cg, REACH_TASKS, step->config->signals_children);
	notes_add_sigterm(step->cg);
}

void step_terminate(struct step *step)
{
	if (atomic_exchange(&step->ended, true))
		return;
	step->kill_ms = clock_now_ms() + step->grace_ms;
	if (!step_spans_nodes(step)) {
		step_send_sigterm(step);
		return;
	}
	/*
	 * Slurm will send both signals on this node too. Our own SIGKILL is
	 * only the last resort, so it leaves time for Slurm's to arrive.
	 */
	step->kill_ms += SPREAD_MS;
	step->end_everywhere(step, false);
}

void step_kill_when_due(struct step *step, int64_t now_ms)
{
	if (!step->kill_ms || now_ms < step->kill_ms)
		return;
	kill_here(step, KILL_SPARE_DUMPING);
	/*
	 * That kill spares a process that is dumping core, and other tasks may
	 * be waiting for that process. Kill again later.
	 */
	step->kill_ms = now_ms + KILL_REPEAT_MS;
}

void step_add_advice(const struct step *step, uint64_t named_bytes,
		     struct text *message)
{
	text_add(message, " Ask for ");
	request_add_advice(&step->request, true, named_bytes, message);
	text_add(message, ".");
}

void step_add_ending(const struct step *step, struct text *message)
{
	text_add(message,
		 " It has been ended, with SIGTERM and %s later SIGKILL.",
		 span_word(step->grace_ms).str);
}

/*
 * A step reads the variable only at its launch. A user at a terminal therefore
 * has to start a new step in order to be exempt.
 */
void step_add_opt_out(const struct step *step, struct text *message,
		      enum setting setting)
{
	const char *variable = setting_variable(setting);

	if (!step->settings.value[SETTING_USER_OVERRIDES])
		text_add(message,
			 " Only the administrator can change this (%s).",
			 setting_name(setting));
	else if (step->has_terminal && !step->ended)
		text_add(message,
			 " To exempt a command from this, run it from here "
			 "as: %s=warn srun --overlap COMMAND",
			 variable);
	else
		text_add(message,
			 " To exempt it next time, export %s=warn before you "
			 "run %s.",
			 variable, step->launcher);
}

int64_t step_call_delay_ms(uint32_t node_index, uint32_t nodes)
{
	if (!node_index || node_index >= nodes)
		return 0;
	return CALL_DELAY_FIRST_MS +
	       (CALL_DELAY_LAST_MS - CALL_DELAY_FIRST_MS) *
		       (int64_t)(node_index - 1) / (nodes - 1);
}
