/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ConstrainRAMSpace and ConstrainSwapSpace. */
#include <inttypes.h>

#include "common/util/text.h"
#include "plugins/task/cgroup2x/confine/limits.h"
#include "plugins/task/cgroup2x/slurm/compat.h"

static int set_level(cgroup_level_t level, uint64_t request_mb)
{
	const struct memory_rule rule = compat_memory_rule();
	const struct memory_limits sizes = limits_for_memory(&rule, request_mb);
	bool swap = slurm_cgroup_conf.constrain_swap_space;
	cgroup_limits_t limits;

	cgroup_init_limits(&limits);
	limits.limit_in_bytes = sizes.hard_bytes;
	limits.soft_limit_in_bytes = sizes.soft_bytes;
	limits.memsw_limit_in_bytes = swap ? sizes.with_swap_bytes : NO_VAL64;
	limits.swappiness =
		swap ? slurm_cgroup_conf.memory_swappiness : NO_VAL64;
	compat_limit_kernel_memory(&limits);
	verbose("cgroup2x: the %s has %" PRIu64
		" MiB, and is limited to %s; with swap: %s",
		level == CG_LEVEL_JOB ? "job" : "step", request_mb,
		size_word(sizes.hard_bytes).str,
		swap ? size_word(sizes.with_swap_bytes).str : "no limit");
	return cgroup_g_constrain_set(CG_MEMORY, level, &limits);
}

int limit_memory(uint64_t job_mb, uint64_t step_mb)
{
	if (set_level(CG_LEVEL_JOB, job_mb) != SLURM_SUCCESS)
		return SLURM_ERROR;
	return set_level(CG_LEVEL_STEP, step_mb);
}

int limit_step_memory(stepd_step_rec_t *step)
{
	return limit_memory(step->job_mem, step->step_mem);
}
