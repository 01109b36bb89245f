/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which option a job asked for its memory with, for advice that can be
 * followed. */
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
	enum memory_option default_option; /* of slurm.conf */
	uint64_t default_mb;
	char suffix[32]; /* of the variables: "" or "_HET_GROUP_1" */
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
 * Add "more with --mem (now 4G)", or the like, to follow "ask for". for_step
 * says that the step's limit is the one to raise, should it be below the job's.
 */
void request_add_advice(const struct request *request, bool for_step,
			struct text *text);

#endif
