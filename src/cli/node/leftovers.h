/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What ended jobs have left on this node, and is still there. */
#ifndef CGROUP2X_CLI_NODE_LEFTOVERS_H
#define CGROUP2X_CLI_NODE_LEFTOVERS_H

#include "cli/args/job_id.h"
#include "cli/node/node.h"
#include "common/report/event.h"

struct node_leftovers {
	/* The shared memory of all ended jobs, including any not in "jobs". */
	uint64_t shmem_bytes;
	/* How many escaped processes and dead mounts were found. */
	uint64_t processes;
	uint64_t mounts;
	/*
	 * An array. Each item has a job's fields, and either "shmem_bytes" or
	 * the arrays "escaped" and "mounts". A job can have one item of each
	 * sort.
	 */
	struct json_object *jobs;
};

/*
 * Find what is left. The processes and mounts are all those in the ledger. The
 * shared memory is that of the node with this NodeName, or with NULL, that of
 * all the nodes that this machine serves. The caller releases the result's
 * jobs.
 */
struct node_leftovers node_leftovers_find(const struct node *node,
					  const char *name);

/* Drop all but the wanted job from the list. The totals stay as they are. */
void node_leftovers_keep(struct node_leftovers *left,
			 const struct job_id *wanted);

#endif
