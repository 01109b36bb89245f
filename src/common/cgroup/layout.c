/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where Slurm's cgroups are on this node, and what their files are called. */
#include "common/cgroup/layout.h"

#include <linux/magic.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "common/proc/mountinfo.h"
#include "common/proc/proc.h"
#include "common/util/text.h"

#define ROOT_CGROUP_INODE 1

/*
 * Find which cgroup is mounted. On v1, for example, Docker mounts the
 * container's own cgroup of each controller, and not the root.
 */
static void find_root(struct layout *layout)
{
	scoped_free char *content = NULL;
	struct mount_entry entry;
	struct text point = { 0 };
	struct stat top;

	text_add(&point, "%s/%s", layout->mount,
		 backend_for(layout->hierarchy)->controllers[0]);
	/*
	 * Outside a container the true root is mounted. Skip mountinfo then,
	 * since it may have thousands of lines.
	 */
	if (stat(point.str, &top) == 0 && top.st_ino == ROOT_CGROUP_INODE &&
	    !proc_has_own_cgroup_paths())
		return;
	if (proc_read(getpid(), "mountinfo", &content) == 0 &&
	    mountinfo_find(content, 0, point.str, &entry) &&
	    text_starts(entry.type, "cgroup") && strcmp(entry.root, "/") != 0)
		text_copy(layout->root, sizeof(layout->root), entry.root);
}

int layout_cgroup_of(const struct layout *layout, pid_t pid,
		     const char *controller, char *path, size_t size)
{
	size_t skipped = strlen(layout->root);
	int rc = proc_cgroup_read(pid, controller, path, size);

	if (rc < 0)
		return rc;
	if (!path_is_within(path, layout->root))
		return -ENOENT;
	memmove(path, path + skipped, strlen(path + skipped) + 1);
	return 0;
}

/*
 * If the process is below Slurm's scope, set the slice to the parent of that
 * scope, and return true.
 */
static bool take_slice_from(struct layout *layout, pid_t pid)
{
	char path[LAYOUT_PATH_SIZE];
	char *scope;

	if (layout_cgroup_of(layout, pid, "", path, sizeof(path)) < 0)
		return false;
	scope = strstr(path, "slurmstepd.scope/");
	if (!scope)
		return false;
	*scope = '\0';
	path_cut_last(path);
	text_copy(layout->slice, sizeof(layout->slice), path);
	return true;
}

/* Work out the slice in the way that Slurm does. */
static void find_slice(struct layout *layout, const char *slice,
		       bool below_init)
{
	char base[LAYOUT_PATH_SIZE];
	struct text path = { 0 };

	if (!below_init ||
	    layout_cgroup_of(layout, 1, "", base, sizeof(base)) < 0)
		*base = '\0';
	path_cut_last(base);
	text_add(&path, "%s/%s", base, slice);
	text_copy(layout->slice, sizeof(layout->slice), path.str);
}

struct layout layout_at(const char *mount)
{
	struct layout layout = { .hierarchy = hierarchy_at(mount) };

	text_copy(layout.mount, sizeof(layout.mount), mount);
	return layout;
}

void layout_locate(struct layout *layout, const char *slice, bool below_init,
		   pid_t slurmd)
{
	find_root(layout);
	if (layout->hierarchy != HIERARCHY_V2)
		return;
	/*
	 * Try slurmd's own cgroup first. A slurmd that systemd did not start
	 * moves itself into Slurm's scope. From 24.11 it may also move pid 1,
	 * and find_slice() would then start from the wrong cgroup.
	 */
	if (!take_slice_from(layout, slurmd))
		find_slice(layout, slice ? slice : "system.slice", below_init);
}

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
	.unwritten_keys = { "total_dirty", "total_writeback" },
	.private_key = "total_rss",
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
	.unwritten_keys = { "file_dirty", "file_writeback" },
	.private_key = "anon",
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
