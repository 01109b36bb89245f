/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names that differ between cgroup v1 and v2. */
#include "common/cgroup/backend.h"

#include <linux/magic.h>
#include <stddef.h>
#include <sys/vfs.h>

static const struct backend backend_v1 = {
	.controllers = (const char *const[]){ "freezer", "memory", "cpuset",
					      "devices", "cpuacct", NULL },
	.threads_file = "tasks",
	.stepd_procs = "../cgroup.procs",
	.freezer_file = "freezer.state",
	.frozen = "FROZEN",
	.thawed = "THAWED",
	.kills_file = "memory.oom_control",
	.usage_file = "memory.usage_in_bytes",
	.limit_file = "memory.limit_in_bytes",
	.peak_file = "memory.max_usage_in_bytes",
	.stat_prefix = "total_",
	.shmem_key = "total_shmem",
	.cache_keys = { "total_active_file", "total_inactive_file" },
};

static const struct backend backend_v2 = {
	.controllers = (const char *const[]){ "", NULL },
	.threads_file = "cgroup.threads",
	.helpers_dir = "slurm",
	.stepd_procs = "slurm/cgroup.procs",
	.freezer_file = "cgroup.freeze",
	.frozen = "1",
	.thawed = "0",
	.kills_file = "memory.events",
	.usage_file = "memory.current",
	.limit_file = "memory.max",
	.peak_file = "memory.peak",
	.stat_prefix = "",
	.shmem_key = "shmem",
	.cache_keys = { "active_file", "inactive_file" },
};

enum hierarchy hierarchy_at(const char *mount)
{
	struct statfs fs;

	return statfs(mount, &fs) == 0 && fs.f_type == CGROUP2_SUPER_MAGIC ?
		       HIERARCHY_V2 :
		       HIERARCHY_V1;
}

const struct backend *backend_for(enum hierarchy hierarchy)
{
	return hierarchy == HIERARCHY_V2 ? &backend_v2 : &backend_v1;
}
