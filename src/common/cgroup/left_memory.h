/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Shared memory and tmpfs pages that outlive their job.
 *
 * Once a job's cgroup is removed, the kernel gives only a total for all such
 * cgroups: Slurm's figure less those of the cgroups that are still there. So
 * each step enters its job's figure in the ledger as it ends, and the job is
 * blamed only for as much of that as the total has since grown by.
 */
#ifndef CGROUP2X_CGROUP_LEFT_MEMORY_H
#define CGROUP2X_CGROUP_LEFT_MEMORY_H

#include "common/cgroup/stepcg.h"
#include "common/util/event.h"

struct left_memory {
	const struct layout *layout;
	const char *node; /* NULL for every node name on this machine */
	const char *spool_dir;
};

/* What is still charged to cgroups that have been removed. */
uint64_t left_memory_total(const struct left_memory *left);

/* When a step is empty, and before its cgroups are removed. */
void left_memory_enter(const struct left_memory *left, const struct stepcg *cg,
		       const struct event_source *source);

/* Visit the job of each entry that has yet to be settled. */
void left_memory_each_open(const struct left_memory *left,
			   void (*visit)(const struct event_source *job,
					 void *data),
			   void *data);

/* When a job has ended: what it has left, or 0. Returns that only once. */
uint64_t left_memory_settle(const struct left_memory *left, uint32_t job_id);

/*
 * The jobs whose memory may still be there, largest first, as an array of
 * objects that have the job's fields and "shmem_bytes". That is what the job
 * left, or total if that is less. The caller releases it.
 */
struct json_object *left_memory_holders(const struct left_memory *left,
					uint64_t total);

#endif
