/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cap on a step's processes and threads. */
#include "common/cgroup/pids.h"

#include <fcntl.h>
#include <inttypes.h>

#include "common/cgroup/tree.h"
#include "common/util/file.h"
#include "common/util/text.h"

uint64_t pids_node_capacity(void)
{
	uint64_t ids = UINT32_MAX;
	uint64_t threads = UINT32_MAX;

	file_read_number(AT_FDCWD, "/proc/sys/kernel/pid_max", &ids);
	file_read_number(AT_FDCWD, "/proc/sys/kernel/threads-max", &threads);
	return MIN(ids, threads);
}

int pids_enable(const struct stepcg *cg)
{
	/* From the scope down to the step; Slurm leaves this controller off. */
	static const char *const files[] = { "../../cgroup.subtree_control",
					     "../cgroup.subtree_control",
					     "cgroup.subtree_control" };
	int rc = cg->hierarchy == HIERARCHY_V2 ? 0 : -EOPNOTSUPP;

	for (size_t i = 0; rc == 0 && i < COUNT_OF(files); i++)
		rc = file_write(cg->step_fd, files[i], "+pids");
	return rc;
}

int pids_set_cap(const struct stepcg *cg, uint64_t cap)
{
	struct text value = { 0 };
	int rc = pids_enable(cg);

	text_add(&value, "%" PRIu64, cap);
	return rc < 0 ? rc : file_write(cg->user_fd, "pids.max", value.str);
}

uint64_t pids_cap(const struct stepcg *cg)
{
	uint64_t cap = UINT64_MAX;

	file_read_number(cg->user_fd, "pids.max", &cap);
	return cap;
}

int pids_open_events(const struct stepcg *cg)
{
	return file_open(cg->user_fd, "pids.events", O_RDONLY);
}

int pids_were_refused(const struct stepcg *cg, int events_fd)
{
	scoped_free char *content = NULL;
	uint64_t refusals = 0;
	int rc = file_reread(events_fd, &content);

	if (rc < 0)
		return rc;
	if (keyed_number(content, "max"))
		return 1;
	/* Older kernels count in the cgroup that tried to fork. */
	tree_sum(cg->user_fd, "pids.events", "max", &refusals);
	return refusals != 0;
}

uint64_t pids_current(const struct stepcg *cg)
{
	uint64_t count = 0;

	file_read_number(cg->user_fd, "pids.current", &count);
	return count;
}

uint64_t pids_peak(const struct stepcg *cg)
{
	uint64_t count = 0;

	if (file_read_number(cg->user_fd, "pids.peak", &count) < 0)
		return pids_current(cg);
	return count;
}
