/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Shared memory and tmpfs pages that outlive their job.
 *
 * A cgroup's "figure" is the count of such memory in its memory.stat.
 *
 * Once a job's cgroup is removed, the kernel has no figure for that job. All
 * that can be had is the "total" for all removed cgroups: the figure of Slurm's
 * top cgroup, less those of the cgroups that still exist below it. So the
 * memory is traced to its job in two stages:
 *
 *   1. When a step ends, it enters its job's figure and the present total
 *      in the ledger. Such an entry is "open".
 *   2. Some seconds after the job has ended, the janitor reads the total
 *      again. If that has grown, the job is blamed for its figure, and its
 *      entry is "settled". If not, the entry is removed.
 *
 * The result is an estimate, with these limits:
 *
 *   - The kernel updates a job's figure every 2 s, and sooner only after enough
 *     changes. So what a job wrote in its last 2 s can be missed: up to 256 KiB
 *     for each CPU of the node, and from Linux 6.16 all of it.
 *   - What an Epilog removes before stage 2 is not reported. What it removes
 *     later has a record, but then disappears from "cgroup2x status".
 *   - A job gets no record if as much as it left has been freed elsewhere
 *     between the two stages.
 *   - Two jobs that end within two seconds can be mistaken for each other, if
 *     an Epilog cleans up after only one of them.
 *   - If several jobs have left memory and some of it is freed, nothing tells
 *     whose it was.
 */
#ifndef CGROUP2X_LEFTOVERS_SHARED_MEMORY_H
#define CGROUP2X_LEFTOVERS_SHARED_MEMORY_H

#include "common/cgroup/stepcg.h"
#include "common/report/event.h"

/* Where to find this node's cgroups and its ledger. */
struct shared_memory {
	const struct layout *layout;
	const char *node; /* NULL for every node name on this machine */
	const char *spool_dir;
};

/* The total in bytes. If it changes during the read, this is an upper bound. */
uint64_t shared_memory_total(const struct shared_memory *left);

/*
 * Enter the job's figure in the ledger. Call this when a step is empty, before
 * its cgroups are removed. A figure below LEFTOVER_BYTES_MIN removes the entry
 * instead.
 */
void shared_memory_enter(const struct shared_memory *left,
			 const struct stepcg *cg,
			 const struct event_source *source);

/* Call visit with the job of each open entry. A job can have several. */
void shared_memory_each_open(const struct shared_memory *left,
			     void (*visit)(const struct event_source *job,
					   void *data),
			     void *data);

/*
 * How many bytes an ended job has left. Only open entries count, so this is 0
 * after shared_memory_settle(), and a job is reported only once.
 */
uint64_t shared_memory_left_by(const struct shared_memory *left,
			       uint32_t job_id);

/*
 * Settle the open entries of an ended job. This also lowers or removes the
 * settled entries of other jobs, if the total has fallen below them.
 */
void shared_memory_settle(const struct shared_memory *left, uint32_t job_id);

/*
 * The jobs whose memory may still be there, largest first. total comes from
 * shared_memory_total(). The result is an array, which the caller releases.
 * Each of its objects has the job's fields and "shmem_bytes". That is what the
 * job left, or total if that is less.
 */
struct json_object *shared_memory_holders(const struct shared_memory *left,
					  uint64_t total);

#endif
