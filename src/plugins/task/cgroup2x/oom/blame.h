/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which limit an OOM kill is blamed on. These functions do no I/O, and change
 * only the shortages that they are given.
 *
 * The kernel counts a kill in the victim's cgroup, but it counts the shortage
 * in the cgroup whose limit was reached. This module matches the two. A kill
 * with no shortage at any level was for the memory of the whole node.
 */
#ifndef CGROUP2X_TASK_OOM_BLAME_H
#define CGROUP2X_TASK_OOM_BLAME_H

#include <stdbool.h>
#include <stdint.h>

/* The cgroups whose limit can be reached, from the inside outwards. */
enum oom_level {
	LEVEL_INNER, /* a cgroup that the job made itself */
	LEVEL_STEP,
	LEVEL_JOB,
	LEVEL_ABOVE, /* any cgroup above the job's */
	LEVEL_COUNT,
};

/*
 * The limit that a kill is blamed on. BLAME_UNKNOWN must come last, because it
 * gives a table in explain.c its size.
 */
enum blame {
	BLAME_INNER,
	BLAME_STEP,
	BLAME_JOB, /* the job's limit, mostly filled by this step */
	BLAME_SIBLING, /* the job's limit, mostly filled by other steps */
	BLAME_ABOVE,
	BLAME_NODE, /* no limit: the node itself ran out */
	BLAME_UNKNOWN, /* the evidence points to more than one */
};

/* What the kernel log says of a kill. */
enum oom_origin {
	ORIGIN_UNKNOWN,
	ORIGIN_CGROUP, /* the limit of some cgroup */
	ORIGIN_ABOVE, /* a limit above the job */
	ORIGIN_NODE,
};

/* Whether a process is among the step's victims. */
enum was_victim {
	VICTIM_NO,
	VICTIM_YES,
	VICTIM_MAYBE, /* some victims have no name */
};

/* The shortages that have not yet been matched with a kill. Start from {0}. */
struct shortages {
	uint64_t open[LEVEL_COUNT]; /* how many there are at each level */
	int64_t rose_ms[LEVEL_COUNT]; /* when the latest was seen */
};

/* Add the shortages that a reading has shown at one level. rises may be 0. */
void blame_note(struct shortages *shortages, enum oom_level level,
		uint64_t rises, int64_t now_ms);

/*
 * Blame the kills of one reading, and use up one open shortage for each. With
 * no open shortage the blame is BLAME_NODE. If there are too few, the remaining
 * kills share the blame of the others. Kills at both the step's limit and the
 * job's get the likelier of the two, as long as both are the step's own. Any
 * other mixture gives BLAME_UNKNOWN. others_bytes is the memory that the job's
 * other steps hold.
 */
enum blame blame_kills(struct shortages *shortages, uint64_t kills,
		       uint64_t others_bytes, uint64_t job_limit_bytes,
		       int64_t now_ms);

/*
 * Correct a blame by what the kernel log says. The log wins if it names the
 * node, or a limit above the job. The result is BLAME_UNKNOWN if the log names
 * some limit but the counters showed none.
 *
 * BLAME_ABOVE also becomes BLAME_UNKNOWN if the log says nothing. On v2 the
 * counters above the job are read only at a kill, so they may tell of another
 * job's shortage long ago.
 */
enum blame blame_confirm(enum blame blame, enum oom_origin origin);

/* Whether the step brought the kill on itself. Only such kills make a storm. */
bool blame_is_own(enum blame blame);

/*
 * Whether a task's SIGKILL was surely no OOM kill. The two flags come from the
 * trace of TraceKills. by_process says that a process sent the signal, and
 * traced_oom that the OOM killer chose the task.
 */
bool blame_rules_out_oom(enum was_victim was_victim, bool by_process,
			 bool traced_oom);

/* The name in event records. */
const char *blame_name(enum blame blame);

#endif
