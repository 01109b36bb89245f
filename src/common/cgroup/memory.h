/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A step's memory: its counters, and the kernel's notice that they moved. */
#ifndef CGROUP2X_CGROUP_MEMORY_H
#define CGROUP2X_CGROUP_MEMORY_H

#include "common/cgroup/step.h"
#include "common/policy/blame.h"
#include "common/policy/thrash.h"

#define NO_LIMIT UINT64_MAX

struct memory_usage {
	uint64_t step_bytes;
	uint64_t step_limit_bytes;
	uint64_t job_bytes;
	uint64_t job_limit_bytes;
	uint64_t peak_bytes; /* the step's; 0 where the kernel keeps none */
	uint64_t shmem_bytes; /* the step's tmpfs files and shared memory */
};

#define ALARM_FDS 5

/*
 * Descriptors to poll, with running totals that alarm_read() keeps. The first
 * calm_count fire only when memory runs out. The others also fire for reclaim,
 * which a job that streams files causes without end.
 */
struct alarm {
	int fds[ALARM_FDS];
	short events;
	size_t calm_count;
	uint64_t kills; /* in the step, by any OOM killer */
	uint64_t shortages[LEVEL_COUNT];
	uint64_t reclaims; /* at the step's limit or the job's */
	uint64_t notices[LEVEL_COUNT]; /* the back end's own */
};

/*
 * Whether the step's memory is accounted at all. Before the handle is shared,
 * this also sets local_events: that OOM kills do not add up towards the root.
 */
bool memory_probe(struct stepcg *cg);

/* What cannot be read stays 0, or NO_LIMIT. */
void memory_read_usage(const struct stepcg *cg, struct memory_usage *usage);

/* Only the sizes and limits, which cost far less. */
void memory_read_sizes(const struct stepcg *cg, struct memory_usage *usage);

/* Whether that is nine tenths of the limit, or more. */
bool memory_fills(uint64_t bytes, uint64_t limit_bytes);

/* The peak of a cgroup below the step's, or 0. */
uint64_t memory_task_peak(const struct stepcg *cg, uint32_t task_id);

/* With local_events, kills in cgroups that have been removed are missing. */
int memory_count_kills(const struct stepcg *cg, uint64_t *kills);

int memory_read_activity(const struct stepcg *cg, struct thrash_sample *sample);

/* Have the kernel kill the whole step when it kills any part of it. */
int memory_kill_as_group(const struct stepcg *cg);

/*
 * Raise the job's limit until the step's own is reached first, which leaves
 * slurmstepd room to work. v2 only: on v1 it is under the step's limit too.
 */
int memory_make_room_for_stepd(const struct stepcg *cg);

/*
 * The same for a job that goes on, so it never adds up: only for a step that
 * fills its own limit, and to a fixed amount above that. 0 if it was raised.
 */
int memory_keep_room_beside_step(const struct stepcg *cg);

/* For a step whose processes have all been killed. The job's limit stays. */
void memory_lift_step_limit(const struct stepcg *cg);

/* Opens the descriptors and takes the first reading. */
int alarm_open(const struct stepcg *cg, struct alarm *alarm);

/*
 * Updates the totals, and arms the descriptors again. Once the step's cgroup
 * has been removed, the result is one that tree_vanished() accepts.
 */
int alarm_read(const struct stepcg *cg, struct alarm *alarm);

void alarm_close(struct alarm *alarm);

#endif
