/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A step's memory: its limits and counters. */
#include "common/cgroup/memory.h"

#include "common/cgroup/features.h"
#include "common/cgroup/tree.h"
#include "common/util/file.h"
#include "common/util/text.h"

/* v1 shows "no limit" as the largest number of whole pages. */
#define LIMIT_MAX (UINT64_C(1) << 62)

void memory_choose_counters(struct stepcg *cg)
{
	cg->local_events = !feature_is_present(FEATURE_KILLS_ADD_UP,
					       cg->hierarchy, cg->mount);
}

bool memory_is_accounted(const struct stepcg *cg)
{
	return faccessat(cg->memory_fd, cg->backend->kills_file, F_OK, 0) == 0;
}

static uint64_t read_limit(const struct stepcg *cg, int dir_fd)
{
	uint64_t bytes = NO_LIMIT;

	file_read_number(dir_fd, cg->backend->limit_file, &bytes);
	return bytes > LIMIT_MAX ? NO_LIMIT : bytes;
}

void memory_read_sizes(const struct stepcg *cg, struct memory_usage *usage)
{
	const char *file = cg->backend->usage_file;

	*usage = (struct memory_usage){
		.step_limit_bytes = read_limit(cg, cg->memory_fd),
		.job_limit_bytes = read_limit(cg, cg->job_memory_fd),
	};
	/* In this order, a victim that is still shrinking is no sibling. */
	file_read_number(cg->memory_fd, file, &usage->step_bytes);
	file_read_number(cg->job_memory_fd, file, &usage->job_bytes);
}

void memory_read_usage(const struct stepcg *cg, struct memory_usage *usage)
{
	memory_read_sizes(cg, usage);
	file_read_number(cg->memory_fd, cg->backend->peak_file,
			 &usage->peak_bytes);
	file_read_key(cg->memory_fd, "memory.stat", cg->backend->shmem_key,
		      &usage->shmem_bytes);
}

uint64_t memory_task_peak(const struct stepcg *cg, uint32_t task_id)
{
	struct text file = { 0 };
	uint64_t bytes = 0;

	text_add(&file, "task_%u/%s", task_id, cg->backend->peak_file);
	file_read_number(cg->memory_fd, file.str, &bytes);
	return bytes;
}

int memory_count_kills(const struct stepcg *cg, uint64_t *kills)
{
	const char *file = cg->backend->kills_file;

	if (cg->local_events)
		return tree_sum(cg->memory_fd, file, "oom_kill", kills);
	return file_read_key(cg->memory_fd, file, "oom_kill", kills);
}

int memory_kill_as_group(const struct stepcg *cg)
{
	return file_write(cg->memory_fd, "memory.oom.group", "1");
}
