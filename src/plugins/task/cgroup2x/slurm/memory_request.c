/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the job asked for its memory, from slurmstepd's record. */
#include "plugins/task/cgroup2x/slurm/memory_request.h"

#include "common/util/environment.h"
#include "plugins/task/cgroup2x/slurm/compat.h"

/*
 * In a heterogeneous job, each component's variables have a suffix. The user
 * can forge this, but it only chooses among the user's own variables.
 */
static void find_suffix(const stepd_step_rec_t *step, char *suffix, size_t size)
{
	uint64_t leader =
		environment_number(step->env, "SLURM_JOB_ID_HET_GROUP_0");
	uint32_t job_id = step->step_id.job_id;
	uint32_t offset = job_id - (uint32_t)leader;
	struct text name = { 0 };

	text_add(&name, "SLURM_JOB_ID_HET_GROUP_%u", offset);
	if (leader && environment_number(step->env, name.str) == job_id)
		snprintf(suffix, size, "_HET_GROUP_%u", offset);
}

static void find_limits(struct allocation *allocation)
{
	const struct memory_rule rule = compat_memory_rule();

	allocation->node_mb = growth(conf->mem_spec_limit, rule.node_mb);
	if (!rule.constrain_ram && !slurm_cgroup_conf.constrain_swap_space)
		return;
	allocation->job_limit_bytes =
		limits_for_memory(&rule, allocation->job_mb).hard_bytes;
	allocation->step_limit_bytes =
		limits_for_memory(&rule, allocation->step_mb).hard_bytes;
	allocation->node_limit_bytes =
		limits_for_memory(&rule, allocation->node_mb).hard_bytes;
}

struct request memory_request_read(const stepd_step_rec_t *step)
{
	struct allocation allocation = {
		.job_mb = step->job_mem,
		.step_mb = step->step_mem,
	};

	find_limits(&allocation);
	find_suffix(step, allocation.suffix, sizeof(allocation.suffix));
	return request_find(step->env, &allocation);
}
