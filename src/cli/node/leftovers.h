/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What ended jobs have left on this node, and is still there. */
#ifndef CGROUP2X_CLI_NODE_LEFTOVERS_H
#define CGROUP2X_CLI_NODE_LEFTOVERS_H

#include "cli/args/job_id.h"
#include "cli/node/node.h"
#include "common/report/event.h"

struct node_leftovers {
	uint64_t shmem_bytes; /* of all jobs, named or not */
	uint64_t processes; /* those that were named */
	uint64_t mounts;
	/* A job's fields with "shmem_bytes", or with "escaped" and "mounts". */
	struct json_object *jobs;
};

/* name is NULL for every node name. The caller releases jobs. */
struct node_leftovers node_leftovers_find(const struct node *node,
					  const char *name);

/* Drop the other jobs from the list, though not from the totals. */
void node_leftovers_keep(struct node_leftovers *left,
			 const struct job_id *wanted);

#endif
