/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Advice on how to ask for more memory. It names the option that the job has
 * used, with a value that the node can give, so that the user can follow it as
 * it stands. These functions do no I/O.
 */
#ifndef CGROUP2X_TASK_OOM_REQUEST_H
#define CGROUP2X_TASK_OOM_REQUEST_H

#include "common/util/text.h"

/*
 * OPTION_UNKNOWN must be 0. request_find() tries the options from
 * OPTION_PER_NODE to OPTION_PER_GPU.
 */
enum memory_option {
	OPTION_UNKNOWN,
	OPTION_PER_NODE,
	OPTION_PER_CPU,
	OPTION_PER_GPU,
};

/* The memory that Slurm has allocated on this node. */
struct allocation {
	uint64_t job_mb;
	uint64_t step_mb;
	/* The suffix of the job's variables, such as "" or "_HET_GROUP_1". */
	char suffix[32];
	uint64_t node_mb; /* all that jobs can have here, or 0 */
	/* The limits that cgroup.conf makes of the three sizes above, or 0. */
	uint64_t job_limit_bytes;
	uint64_t step_limit_bytes;
	uint64_t node_limit_bytes;
};

struct request {
	struct allocation allocation;
	enum memory_option option; /* the option that the job has used */
	uint64_t value_mb; /* that option's value, or 0 if it is unknown */
};

/*
 * Find the job's option from its SLURM_MEM_PER_* variables. A variable is
 * believed only if its value fits the allocation and no other variable's does.
 * Otherwise the option is OPTION_UNKNOWN.
 */
struct request request_find(char *const *environment,
			    const struct allocation *allocation);

/*
 * Add words to follow "ask for", such as "more, such as --mem=8G". If for_step
 * is true and the step has less memory than its job, the advice is about the
 * step's limit. named_bytes is the limit that the message has named.
 */
void request_add_advice(const struct request *request, bool for_step,
			uint64_t named_bytes, struct text *text);

/*
 * If limit_bytes is less than was asked for, add a sentence that says why.
 * Either the limit was lowered while the step ran, or the site sets limits
 * below the request. for_step is as above.
 */
void request_add_shortfall(const struct request *request, bool for_step,
			   uint64_t limit_bytes, struct text *text);

#endif
