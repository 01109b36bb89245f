/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The memory limits and counters of a step and of its job. Where a function
 * takes dir_fd, that is cg->memory_fd for the step, or cg->job_memory_fd for
 * the job.
 */
#ifndef CGROUP2X_CGROUP_MEMORY_H
#define CGROUP2X_CGROUP_MEMORY_H

#include "common/cgroup/stepcg.h"

#define NO_LIMIT UINT64_MAX

struct memory_usage {
	uint64_t step_bytes;
	uint64_t step_limit_bytes;
	uint64_t job_bytes; /* the usage of all the job's steps together */
	uint64_t job_limit_bytes;
	uint64_t peak_bytes; /* the step's; 0 where the kernel keeps none */
	uint64_t shmem_bytes; /* the step's tmpfs files and shared memory */
	uint64_t cache_bytes; /* the step's page cache, without shmem_bytes */
	uint64_t unwritten_bytes; /* the part of cache_bytes not yet written */
	uint64_t private_bytes; /* the step's anonymous memory */
};

/*
 * Find out whether a cgroup's count of OOM kills includes its children's, and
 * set cg->local_events if not. Call this before kills are counted, and before
 * another thread gets the handle.
 */
void memory_choose_counters(struct stepcg *cg);

/* Whether the step has a cgroup with the memory controller. */
bool memory_is_accounted(const struct stepcg *cg);

/*
 * Fill in every field. One that cannot be read is 0, or NO_LIMIT for a limit.
 */
void memory_read_usage(const struct stepcg *cg, struct memory_usage *usage);

/*
 * Fill in only the first four fields, and set the rest to 0. This costs far
 * less, since it does not read memory.stat.
 */
void memory_read_sizes(const struct stepcg *cg, struct memory_usage *usage);

/*
 * The cgroup's memory that the kernel cannot free by dropping pages or by
 * writing them to their files. That includes what is in swap. Returns 0 if it
 * cannot be read.
 */
uint64_t memory_held_bytes(const struct stepcg *cg, int dir_fd);

/*
 * The lower of the cgroup's hard limit and its memory.high, or NO_LIMIT.
 * AllowedRAMSpace in cgroup.conf can put memory.high below the hard limit.
 */
uint64_t memory_binding_limit(const struct stepcg *cg, int dir_fd);

/* The lower of memory_binding_limit() for the step and for the job. */
uint64_t memory_step_binding_limit(const struct stepcg *cg);

/*
 * Whether the kernel is throttling the step because the step or its job is
 * above memory.high. Returns that memory.high if so, and otherwise 0.
 * stall_percent is the share of recent time for which the step was stalled on
 * memory, or negative if that is unknown.
 */
uint64_t memory_throttled_at(const struct stepcg *cg, int stall_percent);

/* Whether the job's usage is above its memory.high. Always false on v1. */
bool memory_job_is_above_high(const struct stepcg *cg);

/* Remove the job's memory.high. Its hard limit stays. */
int memory_lift_job_high(const struct stepcg *cg);

/*
 * Whether a task's cgroup has had an OOM kill. True if the cgroup is missing or
 * a read fails, but false if the cgroup has no memory controller.
 */
bool memory_task_had_kill(const struct stepcg *cg, uint32_t task_id);

/* The peak memory of a task's cgroup in bytes, or 0 if it is not known. */
uint64_t memory_task_peak(const struct stepcg *cg, uint32_t task_id);

/*
 * Count the OOM kills in the step so far. With cg->local_events, the count
 * lacks the kills in any cgroup that has since been removed.
 */
int memory_count_kills(const struct stepcg *cg, uint64_t *kills);

/*
 * Have the kernel kill all of the step's tasks at an OOM kill of any of them.
 * The helpers and a task epilog are not included. This fails on v1.
 */
int memory_kill_as_group(const struct stepcg *cg);

#endif
