/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Putting on record what resists SIGKILL, and how long it took to go. */
#ifndef CGROUP2X_PROCTRACK_JANITOR_WITNESS_H
#define CGROUP2X_PROCTRACK_JANITOR_WITNESS_H

#include "common/cgroup/step.h"
#include "common/policy/drain.h"
#include "common/policy/ending.h"
#include "common/report.h"

/* Enough of the survivors to tell whether they are getting anywhere. */
struct vitals {
	size_t threads;
	uint64_t switches;
	uint64_t memory_bytes;
};

/* Start from {0}. */
struct witness {
	bool resisting; /* now */
	bool testified; /* evidence has been logged once */
	bool overdue; /* and again, at the deadline */
	int64_t since_ms;
	struct vitals vitals;
	size_t survivors; /* at the last look */
	char wchan[64];
	const char *cause;
	char summary[256];
	char reason[256]; /* for the node, once the deadline is near */
};

/* Once a round. stepd_tid is a thread of slurmstepd to count as stuck, or 0. */
void witness_observe(struct witness *witness, const struct stepcg *cg,
		     const struct ending *ending,
		     const struct event_source *source, pid_t stepd_tid,
		     struct reporter *reporter);

/* The survivors, if there were any, went at gone_ms; 0 means just now. */
void witness_conclude(struct witness *witness, int64_t gone_ms,
		      const struct event_source *source,
		      struct reporter *reporter);

#endif
