/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A step's memory: its limits and counters. */
#ifndef CGROUP2X_CGROUP_MEMORY_H
#define CGROUP2X_CGROUP_MEMORY_H

#include "common/cgroup/stepcg.h"

#define NO_LIMIT UINT64_MAX

struct memory_usage {
	uint64_t step_bytes;
	uint64_t step_limit_bytes;
	uint64_t job_bytes;
	uint64_t job_limit_bytes;
	uint64_t peak_bytes; /* the step's; 0 where the kernel keeps none */
	uint64_t shmem_bytes; /* the step's tmpfs files and shared memory */
	uint64_t cache_bytes; /* the step's page cache, without those */
	uint64_t
		unwritten_bytes; /* of that cache, what has yet to be written */
	uint64_t private_bytes; /* the step's anonymous memory */
};

/* Set local_events, before the handle is shared or kills are counted. */
void memory_choose_counters(struct stepcg *cg);

bool memory_is_accounted(const struct stepcg *cg);

/* What cannot be read stays 0, or NO_LIMIT. */
void memory_read_usage(const struct stepcg *cg, struct memory_usage *usage);

/* Only the sizes and limits, which cost far less. */
void memory_read_sizes(const struct stepcg *cg, struct memory_usage *usage);

/*
 * What the kernel cannot take back from a cgroup, the step's or the job's, by
 * dropping it or writing it to its file. What is in swap counts too.
 */
uint64_t memory_held_bytes(const struct stepcg *cg, int dir_fd);

/* Its limit, or memory.high where AllowedRAMSpace has put that lower. */
uint64_t memory_binding_limit(const struct stepcg *cg, int dir_fd);

/* The lower of those of the step and the job. */
uint64_t memory_step_binding_limit(const struct stepcg *cg);

/*
 * The step's or the job's memory.high, if the step waits for being above it
 * with nothing left to reclaim; or else 0. stall_percent is the step's recent
 * stall for memory, and negative if that is unknown.
 */
uint64_t memory_throttled_at(const struct stepcg *cg, int stall_percent);

bool memory_job_is_above_high(const struct stepcg *cg);
int memory_lift_job_high(const struct stepcg *cg);

/* Whether a task's cgroup has had an OOM kill. True if that cannot be read. */
bool memory_task_had_kill(const struct stepcg *cg, uint32_t task_id);

/* The peak of a cgroup below the step's, or 0. */
uint64_t memory_task_peak(const struct stepcg *cg, uint32_t task_id);

/* With local_events, kills in cgroups that have been removed are missing. */
int memory_count_kills(const struct stepcg *cg, uint64_t *kills);

/* Have the kernel kill the whole step when it kills any part of it. */
int memory_kill_as_group(const struct stepcg *cg);

#endif
