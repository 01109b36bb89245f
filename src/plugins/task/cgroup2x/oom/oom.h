/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What follows from an OOM kill: the policy, the blame and the report. */
#ifndef CGROUP2X_TASK_OOM_OOM_H
#define CGROUP2X_TASK_OOM_OOM_H

#include "common/util/backoff.h"
#include "plugins/task/cgroup2x/monitor/memory_events.h"
#include "plugins/task/cgroup2x/oom/victims.h"
#include "plugins/task/cgroup2x/storm/limiter.h"

struct oom {
	struct step *step;
	struct limiter limiter;
	struct victims victims;
	struct shortages shortages;
	struct ratelimit lines;
	uint64_t unlisted; /* kills that have had no line yet */
	enum blame unlisted_blame;
	bool told_policy;
};

void oom_open(struct oom *oom, struct step *step);
void oom_close(struct oom *oom);

/* Around each reading of the counters, which began at now_ms. */
void oom_before_reading(struct oom *oom);
void oom_after_reading(struct oom *oom, const struct memory_events *before,
		       const struct memory_events *after, int64_t now_ms);

/* When to read them again even if nothing happens, or NEVER_MS. */
int64_t oom_next_look_ms(const struct oom *oom, int64_t now_ms);

/* Let go of what is held, and account for the kills that have had no line. */
void oom_finish(struct oom *oom);

#endif
