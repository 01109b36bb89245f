/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Putting on record what resists SIGKILL, and how long it took to go. */
#ifndef CGROUP2X_JANITOR_STUCK_REPORT_H
#define CGROUP2X_JANITOR_STUCK_REPORT_H

#include "common/cgroup/stepcg.h"
#include "common/report/reporter.h"
#include "janitor/drain/rule.h"
#include "janitor/steps/ending.h"

/* Enough of the survivors to tell whether they are getting anywhere. */
struct progress {
	size_t threads;
	uint64_t memory_bytes;
};

/* Start from {0}. */
struct stuck_report {
	bool resisting; /* now */
	bool logged; /* evidence has been logged once */
	bool overdue; /* and again, at the deadline */
	bool recorded; /* as unkillable, perhaps by an earlier slurmd */
	int64_t since_ms;
	int64_t seen_ms; /* when there last were survivors */
	struct progress progress;
	char wchan[64];
	const char *cause;
	char summary[DRAIN_REASON_SIZE];
	char reason[DRAIN_REASON_SIZE]; /* once the deadline is near */
};

/* There are survivors. Returns when to look at them again, or NEVER_MS. */
int64_t stuck_report_observe(struct stuck_report *report,
			     const struct stepcg *cg,
			     const struct step_history *history,
			     const struct pidlist *survivors,
			     const struct event_source *source,
			     struct reporter *reporter);

/* The survivors, if there were any, went at gone_ms; 0 means just now. */
void stuck_report_conclude(struct stuck_report *report, int64_t gone_ms,
			   const struct event_source *source,
			   struct reporter *reporter);

#endif
