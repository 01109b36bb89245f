/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The step under watch: what the monitor's parts share. Free of Slurm. */
#ifndef CGROUP2X_TASK_MONITOR_WATCH_H
#define CGROUP2X_TASK_MONITOR_WATCH_H

#include <stdatomic.h>

#include "common/cgroup/step.h"
#include "common/report.h"
#include "common/settings.h"

/* Only "ended" changes once the monitor has been created. */
struct watch {
	const struct stepcg *cg;
	struct reporter *reporter;
	struct settings settings; /* with the job's overrides */
	struct event_source source;
	bool is_extern;
	bool has_oom_kill_step; /* Slurm's own, which Enforce does not lift */
	uint64_t pids_cap; /* 0 if there is none */
	int64_t grace_ms; /* for a step to act on a signal, without a pause */
	/* Ends the step on its other nodes, without blocking. May be NULL. */
	void (*end_elsewhere)(void *data);
	void *data;
	atomic_bool ended;
};

bool watch_enforces(const struct watch *watch);

/* Whether the first OOM kill does end the step. */
bool watch_kills_step(const struct watch *watch);

/* Kill the step, which is then out of memory whatever the counters say. */
void watch_end_step(struct watch *watch);

/* Add how a user gets this value of a setting: "To ..., ". */
void watch_add_opt_out(const struct watch *watch, struct text *message,
		       const char *goal, enum setting setting,
		       const char *value);

#endif
