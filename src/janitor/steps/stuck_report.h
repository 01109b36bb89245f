/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Putting on record what resists SIGKILL, and how long it took to go. */
#ifndef CGROUP2X_JANITOR_STUCK_REPORT_H
#define CGROUP2X_JANITOR_STUCK_REPORT_H

#include "common/evidence/evidence.h"
#include "common/report/reporter.h"
#include "janitor/context.h"
#include "janitor/drain/rule.h"
#include "janitor/steps/ending.h"

/* Enough of the survivors to tell whether they are getting anywhere. */
struct progress {
	size_t threads; /* 0 if the kernel does not list them */
	uint64_t memory_bytes;
};

/* Start from {0}. */
struct stuck_report {
	bool resisting; /* now */
	bool logged; /* evidence has been logged once */
	bool overdue; /* and again, at the deadline */
	bool recorded; /* as unkillable, perhaps by an earlier slurmd */
	int64_t since_ms;
	int64_t deadline_ms; /* when UnkillableStepTimeout is over */
	int64_t seen_ms; /* when there last were survivors */
	struct progress progress;

	/* evidence_calls.h takes this, and answers with
	 * stuck_report_take_look(). */
	struct evidence_look *wanted_look;
	bool awaits_look;
	int64_t looked_ms; /* when the latest look was asked for */
	size_t looked_threads; /* and how many survivors there were then */
	struct evidence *evidence; /* the latest, or NULL */
	int64_t evidence_ms; /* looked_ms and looked_threads of its look */
	size_t evidence_threads;
	bool evidence_is_new;
	int64_t record_by_ms; /* the record waits no longer for evidence; or 0
			       */

	char wchan[64];
	const char *cause;
	char summary[DRAIN_REASON_SIZE];
	char reason[DRAIN_REASON_SIZE]; /* once the deadline is near */
};

/* Frees what it holds, and leaves its words. */
void stuck_report_drop_evidence(struct stuck_report *report);

/* The look that it wanted, whether that has been filled in or not. */
void stuck_report_take_look(struct stuck_report *report,
			    const struct evidence_look *look);

/* There are survivors. Returns when to look at them again, or NEVER_MS. */
int64_t stuck_report_observe(struct stuck_report *report,
			     const struct stepcg *cg,
			     const struct step_history *history,
			     const struct pidlist *survivors,
			     const struct event_source *source,
			     const struct context *context);

/* What is stuck now, for the job's owner; or "". */
const char *stuck_report_words(const struct stuck_report *report);

/* The survivors, if there were any, went at gone_ms; 0 means just now. */
void stuck_report_conclude(struct stuck_report *report, int64_t gone_ms,
			   const struct event_source *source,
			   struct reporter *reporter);

#endif
