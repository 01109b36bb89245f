/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor does about a step that is a fork bomb. */
#include "plugins/proctrack/cgroup2x/janitor/bomb.h"

#include "common/cgroup/crowd.h"
#include "common/cgroup/memory.h"

void bomb_watch(struct dossier *dossier, const struct stepcg *cg,
		struct office *office)
{
	const struct ending *ending = &dossier->ending;
	bool starved = dossier->fed ||
		       (ending->stepd_failing && dossier->pulse.straining_ms);

	/* To list thousands takes long, so the counters do for later rounds. */
	dossier->is_bomb = !ending->killed_ms &&
			   crowd_may_be_bomb(cg, starved) &&
			   (dossier->is_bomb || crowd_bomb_size(cg));
	/*
	 * In a fork bomb, a task can take many seconds to get the CPU and die
	 * of its SIGTERM, and a starved slurmstepd as long to send it.
	 */
	dossier->needs_no_grace =
		dossier->is_bomb && dossier->identity.has_owner &&
		ending->stepd_lives &&
		(starved || notes_time_ms(cg, NOTE_TERM)) &&
		!crowd_needs_grace(dossier->identity.owner.stepd);
	/* So that slurmstepd can report its kills, pause it and cancel it. */
	if (dossier->is_bomb && memory_keep_room_beside_step(cg) == 0)
		report_log(office->reporter, REPORT_INFO,
			   "step %s may be a fork bomb, and fills its job's "
			   "memory; raised the job's limit, but not the "
			   "step's, to make room for slurmstepd",
			   event_step_word(&dossier->source).str);
}

void bomb_judge(struct dossier *dossier, const struct stepcg *cg)
{
	struct ending *ending = &dossier->ending;

	if (!dossier->needs_no_grace || !ending->job_over)
		return;
	dossier->bomb_size = crowd_bomb_size(cg);
	ending->forfeits_grace = dossier->bomb_size != 0;
}
