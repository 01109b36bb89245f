/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The storm limiter at work: it tells rounds apart, and acts on the verdict. */
#ifndef CGROUP2X_TASK_STORM_LIMITER_H
#define CGROUP2X_TASK_STORM_LIMITER_H

#include "common/proc/proc.h"
#include "plugins/task/cgroup2x/step.h"
#include "plugins/task/cgroup2x/storm/round.h"
#include "plugins/task/cgroup2x/storm/rule.h"
#include "plugins/task/cgroup2x/storm/sruns.h"

#define NAMED_VICTIMS_MAX 64

/* The OOM kills of one reading of the counters. */
struct kill_reading {
	uint64_t kills;
	/* The first of those that the kernel log has named. */
	struct named_victim {
		pid_t pid;
		char name[PROC_NAME_SIZE];
	} victims[NAMED_VICTIMS_MAX];
	size_t victim_count;
	bool are_own; /* they were the step's own doing */
};

struct limiter {
	struct step *step;
	struct storm_rule rule;
	struct storm history;
	struct storm_watch *watch; /* NULL unless a storm is on, or near */

	struct sruns sruns;
	bool has_announced_kill;
	int64_t srun_kill_ms; /* the latest kill in a step of an srun, or 0 */

	struct pidlist members; /* of the open round */
	struct round_count count;
	uint64_t gone; /* members found gone before this reading */
	int64_t read_ms; /* when the counters were last read */

	/* Gives POLLPRI when the step is suspended or resumed. */
	int suspend_fd;
	bool is_suspended;
	int64_t idle_ms; /* time spent suspended, or with a process held */
	int64_t idle_since_ms;

	struct storm_verdict verdict; /* the latest that found a storm */
	uint32_t storm_rounds; /* how many have */
	bool told_start;
	bool told_hold;
	bool told_end;
};

void limiter_open(struct limiter *limiter, struct step *step);
void limiter_close(struct limiter *limiter);

/* Around each reading. */
void limiter_before_reading(struct limiter *limiter);
void limiter_after_reading(struct limiter *limiter,
			   const struct kill_reading *reading, int64_t now_ms);

/* When to read the counters even if nothing happens, or NEVER_MS. */
int64_t limiter_next_look_ms(const struct limiter *limiter, int64_t now_ms);

/*
 * Look at the step's processes, and hold or let go. Call this at the time that
 * limiter_next_scan_ms() gives, and when limiter_exit_fd() or the first of
 * sruns.fds is readable.
 *
 * kills is the kernel's counter at the last reading. may_allocate is false
 * while the job is so near its limit that a look could cause a kill.
 */
void limiter_scan(struct limiter *limiter, uint64_t kills, bool may_allocate);
int64_t limiter_next_scan_ms(const struct limiter *limiter);
int limiter_exit_fd(const struct limiter *limiter); /* may be negative */

/* Let go of what is held, and say what is left to say. */
void limiter_finish(struct limiter *limiter);

#endif
