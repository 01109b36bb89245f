/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a job asked for its memory, for advice that can be followed. */
#ifndef CGROUP2X_TASK_OOM_REQUEST_H
#define CGROUP2X_TASK_OOM_REQUEST_H

#include "common/util/text.h"

enum memory_option {
	OPTION_UNKNOWN,
	OPTION_PER_NODE,
	OPTION_PER_CPU,
	OPTION_PER_GPU,
};

/* The allocations are those on this node. */
struct allocation {
	uint64_t job_mb;
	uint64_t step_mb;
	char suffix[32]; /* of the variables: "" or "_HET_GROUP_1" */
	uint64_t node_mb; /* all that jobs can have here, or 0 */
	/* The limits that cgroup.conf makes of those three, or 0. */
	uint64_t job_limit_bytes;
	uint64_t step_limit_bytes;
	uint64_t node_limit_bytes;
};

struct request {
	struct allocation allocation;
	enum memory_option option; /* the job's */
	uint64_t value_mb;
};

/* A variable is believed only if it fits the allocation, and no other does. */
struct request request_find(char *const *environment,
			    const struct allocation *allocation);

/*
 * Add "more, such as --mem=8G", or the like, to follow "ask for". for_step says
 * that the step's limit is the one to raise, should it be below the job's.
 * named_bytes is the limit that the message has given.
 */
void request_add_advice(const struct request *request, bool for_step,
			uint64_t named_bytes, struct text *text);

/* Add a sentence if that limit, the step's or the job's, is below the request.
 */
void request_add_shortfall(const struct request *request, bool for_step,
			   uint64_t limit_bytes, struct text *text);

#endif
