/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which limit an OOM kill is to be blamed on. */
#ifndef CGROUP2X_TASK_OOM_BLAME_H
#define CGROUP2X_TASK_OOM_BLAME_H

#include <stdbool.h>
#include <stdint.h>

/* The places where the kernel can run out, from the inside outwards. */
enum oom_level {
	LEVEL_INNER, /* a cgroup that the job made itself */
	LEVEL_STEP,
	LEVEL_JOB,
	LEVEL_ABOVE,
	LEVEL_COUNT,
};

enum blame {
	BLAME_INNER,
	BLAME_STEP,
	BLAME_JOB, /* mostly filled by this step */
	BLAME_SIBLING, /* the job's limit, mostly filled by others */
	BLAME_ABOVE,
	BLAME_NODE,
	BLAME_UNKNOWN,
};

/* What the kernel log says of a kill. */
enum oom_origin {
	ORIGIN_UNKNOWN,
	ORIGIN_CGROUP, /* some limit */
	ORIGIN_ABOVE, /* a limit above the job */
	ORIGIN_NODE,
};

/* Whether a process is among the step's victims. */
enum was_victim {
	VICTIM_NO,
	VICTIM_YES,
	VICTIM_MAYBE, /* some victims have no name */
};

/* Shortages that no kill has explained yet. Start from {0}. */
struct shortages {
	uint64_t open[LEVEL_COUNT];
	int64_t rose_ms[LEVEL_COUNT];
};

/* Note that a level's "oom" counter was seen to have risen. */
void blame_note(struct shortages *shortages, enum oom_level level,
		uint64_t rises, int64_t now_ms);

/*
 * Blame kills that were just seen, going by the counters. others_bytes is what
 * the rest of the job holds of its limit.
 */
enum blame blame_kills(struct shortages *shortages, uint64_t kills,
		       uint64_t others_bytes, uint64_t job_limit_bytes,
		       int64_t now_ms);

/*
 * Check that against the kernel log. Counters above the job are read only at
 * a kill, so they may tell of another job's shortage long ago.
 */
enum blame blame_confirm(enum blame blame, enum oom_origin origin);

/* Whether the step brought the kill on itself, which a storm must have. */
bool blame_is_own(enum blame blame);

/*
 * Whether a task's SIGKILL was surely no OOM kill. The flags are what a trace
 * shows: that a process sent the signal, or that the OOM killer chose the task.
 */
bool blame_rules_out_oom(enum was_victim was_victim, bool by_process,
			 bool traced_oom);

/* The name in event records. */
const char *blame_name(enum blame blame);

#endif
