/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits that cgroup.conf and PidsPerCpu give a job or a step. */
#ifndef CGROUP2X_TASK_CONFINE_RULES_H
#define CGROUP2X_TASK_CONFINE_RULES_H

#include <stdbool.h>
#include <stdint.h>

/* From cgroup.conf, whose percentages are floats. */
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
	uint64_t hard_bytes;
	uint64_t soft_bytes;
	uint64_t with_swap_bytes;
};

/* A request of 0 means the whole node. Matches task/cgroup to the byte. */
struct memory_limits limits_for_memory(const struct memory_rule *rule,
				       uint64_t request_mb);

/* ConstrainKmemSpace. allowed_bytes is negative if it was not set. */
uint64_t limit_for_kmem(uint64_t hard_bytes, float allowed_bytes,
			float max_percent, uint64_t min_mb);

/* node_tasks is how many processes and threads the node can have. */
uint64_t limit_for_pids(uint64_t per_cpu, uint64_t cpus, uint64_t node_tasks);

#endif
