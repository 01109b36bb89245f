/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sizes of the limits that cgroup.conf and PidsPerCpu give a job or a step.
 * These are pure functions.
 */
#ifndef CGROUP2X_TASK_CONFINE_RULES_H
#define CGROUP2X_TASK_CONFINE_RULES_H

#include <stdbool.h>
#include <stdint.h>

/*
 * The node's memory, and the settings of cgroup.conf. The percentages are
 * floats because Slurm's are, so that the results are rounded alike.
 */
struct memory_rule {
	uint64_t node_mb;
	uint64_t min_ram_mb;
	bool constrain_ram;
	float allowed_ram_percent;
	float allowed_swap_percent;
	float max_ram_percent;
	float max_swap_percent;
};

struct memory_limits {
	uint64_t hard_bytes; /* on v2, memory.max */
	uint64_t soft_bytes; /* on v2, memory.high */
	uint64_t with_swap_bytes; /* for memory and swap together */
};

/*
 * The limits for a request, which match those of task/cgroup to the byte. A
 * request of 0 means the whole node.
 */
struct memory_limits limits_for_memory(const struct memory_rule *rule,
				       uint64_t request_mb);

/*
 * The limit for ConstrainKmemSpace. The last three arguments are
 * AllowedKmemSpace, which is negative if it is not set, MaxKmemPercent and
 * MinKmemSpace.
 */
uint64_t limit_for_kmem(uint64_t hard_bytes, float allowed_bytes,
			float max_percent, uint64_t min_mb);

/*
 * The cap for PidsPerCpu. node_tasks is how many processes and threads the node
 * can have, and no step gets more than half of those.
 */
uint64_t limit_for_pids(uint64_t per_cpu, uint64_t cpus, uint64_t node_tasks);

#endif
