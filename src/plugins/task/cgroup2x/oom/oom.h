/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What follows from an OOM kill. Each time that the monitor has read the
 * counters, this module ends the step if the policy says so, reports the new
 * kills, and passes them to the storm limiter. All of that runs on the
 * monitor's thread, or in one of Slurm's hooks if that thread has stopped or
 * never started.
 *
 * Kills are counted from the kernel's counter alone. A "victim" is a process
 * that was killed. A "shortage" is a failure to reclaim memory at some limit,
 * and the "blame" for a kill says which limit that was.
 *
 *   oom.c      The order of the work, and the rate limit on reports.
 *   blame.c    Which limit a kill is blamed on.
 *   kmsg.c     The parser of the kernel log, which names victims.
 *   victims.c  Which of the victims in that log are this step's.
 *   explain.c  The sentences that explain a kill.
 *   request.c  The advice on how to ask for more memory.
 *   report.c   The message, the event record and the job's comment.
 */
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
	struct ratelimit lines; /* for the reports of kills */
	uint64_t unlisted; /* kills that no report has covered yet */
	enum blame unlisted_blame; /* BLAME_UNKNOWN if their blames differ */
	bool told_policy; /* true once the first kill has been reported */
};

/* oom must be zeroed before it is opened. Call oom_finish() before closing. */
void oom_open(struct oom *oom, struct step *step);
void oom_close(struct oom *oom);

/*
 * Call oom_before_reading() just before each reading of the counters, and
 * oom_after_reading() just after it. before and after are the totals of the
 * last reading and of this one, which began at now_ms. oom_after_reading()
 * waits briefly for victims, and can block on a process that is stuck.
 */
void oom_before_reading(struct oom *oom);
void oom_after_reading(struct oom *oom, const struct memory_events *before,
		       const struct memory_events *after, int64_t now_ms);

/* When to read the counters even if nothing happens, or NEVER_MS. */
int64_t oom_next_look_ms(const struct oom *oom, int64_t now_ms);

/* End any hold, and report the number of kills that are still unlisted. */
void oom_finish(struct oom *oom);

#endif
