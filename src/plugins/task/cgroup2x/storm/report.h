/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for a storm. */
#ifndef CGROUP2X_TASK_STORM_REPORT_H
#define CGROUP2X_TASK_STORM_REPORT_H

#include "plugins/task/cgroup2x/storm/holder.h"
#include "plugins/task/cgroup2x/storm/rule.h"

struct storm_news {
	uint32_t rounds;
	const char *slowed; /* the command that is slowed, or "" */
	bool is_srun; /* its kills are in other steps, and never end this one */
	bool end;
};

void storm_report(const struct step *step, const struct storm_rule *rule,
		  const struct storm_news *news);

/* For the record, once a storm is over. */
void storm_report_holds(const struct step *step,
			const struct holder_summary *summary);

#endif
