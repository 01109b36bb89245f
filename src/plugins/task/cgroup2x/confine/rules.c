/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits that cgroup.conf and PidsPerCpu give a job or a step. */
#include "plugins/task/cgroup2x/confine/rules.h"

#include "common/util/base.h"

#define MIB (UINT64_C(1024) * 1024)

static uint64_t percent_of(uint64_t bytes, float percent)
{
	return (uint64_t)((double)bytes * ((double)percent / 100));
}

/*
 * Keep bytes between floor and ceiling. As in task/cgroup, a value below the
 * floor is raised to it even if the floor is above the ceiling.
 */
static uint64_t clamp(uint64_t bytes, uint64_t floor, uint64_t ceiling)
{
	return bytes < floor ? floor : MIN(bytes, ceiling);
}

struct memory_limits limits_for_memory(const struct memory_rule *rule,
				       uint64_t request_mb)
{
	uint64_t node = rule->node_mb * MIB;
	uint64_t asked = request_mb ? request_mb * MIB : node;
	uint64_t floor = rule->min_ram_mb * MIB;
	uint64_t max_ram = percent_of(node, rule->max_ram_percent);
	uint64_t max_swap = percent_of(node, rule->max_swap_percent);
	uint64_t allowed_swap = percent_of(asked, rule->allowed_swap_percent);
	uint64_t allowed_ram = asked;
	struct memory_limits limits;

	if (rule->constrain_ram && request_mb)
		allowed_ram = percent_of(asked, rule->allowed_ram_percent);
	limits.hard_bytes = clamp(allowed_ram, floor, max_ram);
	limits.soft_bytes =
		MIN(clamp(asked, floor, max_ram), limits.hard_bytes);
	limits.with_swap_bytes = clamp(limits.hard_bytes + allowed_swap, floor,
				       max_ram + max_swap);
	if (!rule->constrain_ram)
		limits.hard_bytes = limits.with_swap_bytes;
	return limits;
}

uint64_t limit_for_kmem(uint64_t hard_bytes, float allowed_bytes,
			float max_percent, uint64_t min_mb)
{
	uint64_t ceiling = percent_of(hard_bytes, max_percent);
	uint64_t wanted =
		allowed_bytes < 0 ? hard_bytes : (uint64_t)allowed_bytes;

	return wanted > ceiling ? ceiling : MAX(wanted, min_mb * MIB);
}

uint64_t limit_for_pids(uint64_t per_cpu, uint64_t cpus, uint64_t node_tasks)
{
	return MIN(per_cpu * MAX(cpus, 1), node_tasks / 2);
}
