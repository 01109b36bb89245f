/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Shared memory and tmpfs pages that outlive their job.
 *
 * Once a job's cgroup is removed, the kernel gives only a total for all such
 * cgroups: Slurm's figure less those of the cgroups that are still there. So
 * each step enters its job's figure in the ledger as it ends, and the job is
 * blamed for that only if the total has since grown.
 */
#ifndef CGROUP2X_LEFTOVERS_SHARED_MEMORY_H
#define CGROUP2X_LEFTOVERS_SHARED_MEMORY_H

#include "common/cgroup/stepcg.h"
#include "common/report/event.h"

struct shared_memory {
	const struct layout *layout;
	const char *node; /* NULL for every node name on this machine */
	const char *spool_dir;
};

/* The most that is still charged to cgroups that have been removed. */
uint64_t shared_memory_total(const struct shared_memory *left);

/* When a step is empty, and before its cgroups are removed. */
void shared_memory_enter(const struct shared_memory *left,
			 const struct stepcg *cg,
			 const struct event_source *source);

/* Visit the job of each entry that has yet to be settled. */
void shared_memory_each_open(const struct shared_memory *left,
			     void (*visit)(const struct event_source *job,
					   void *data),
			     void *data);

/* When a job has ended: what it has left, or 0 once that is settled. */
uint64_t shared_memory_left_by(const struct shared_memory *left,
			       uint32_t job_id);
void shared_memory_settle(const struct shared_memory *left, uint32_t job_id);

/*
 * The jobs whose memory may still be there, largest first, as an array of
 * objects that have the job's fields and "shmem_bytes". That is what the job
 * left, or total if that is less. The caller releases it.
 */
struct json_object *shared_memory_holders(const struct shared_memory *left,
					  uint64_t total);

#endif
