/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reporting a storm: the message, the event record and the job's comment.
 * limiter.h defines the words.
 */
#ifndef CGROUP2X_TASK_STORM_REPORT_H
#define CGROUP2X_TASK_STORM_REPORT_H

#include "plugins/task/cgroup2x/storm/holder.h"
#include "plugins/task/cgroup2x/storm/rule.h"

struct storm_news {
	/*
	 * The rounds within the window, or the failures of a slowed loop if
	 * those are more.
	 */
	uint32_t rounds;
	const char *slowed_command; /* or "" if nothing is slowed */
	/*
	 * True if the kills were in the steps of sruns. Such kills never end
	 * this step.
	 */
	bool is_srun;
	/* True if the storm ends the step, or would but for Enforce=no. */
	bool end;
};

/* Tell the user of a storm and of what is done about it, and record that. */
void storm_report(const struct step *step, const struct storm_rule *rule,
		  const struct storm_news *news);

/*
 * When a storm is over, log and record how often and for how long processes
 * were held. The user is not told.
 */
void storm_report_holds(const struct step *step,
			const struct holder_summary *summary);

#endif
