/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where Slurm's cgroups are on this node, and what their files are called on v1
 * and on v2.
 *
 * Wherever this code has the "path" of a cgroup, that path starts at the mount
 * point. On v1 it leaves out the controller's directory. In a container, the
 * mount point need not be the root of the hierarchy.
 */
#ifndef CGROUP2X_CGROUP_LAYOUT_H
#define CGROUP2X_CGROUP_LAYOUT_H

#include "common/util/base.h"

enum hierarchy {
	HIERARCHY_V1 = 1,
	HIERARCHY_V2 = 2,
};

/* The names that differ between cgroup v1 and v2. */
struct backend {
	/*
	 * The trees in which a step has a directory, ending with NULL. Steps
	 * are tracked in the first. v2 has only one tree, named "".
	 */
	const char *const *controllers;
	const char *threads_file; /* lists the threads of a cgroup */
	/* Below step_X, where slurmstepd and its helpers are. NULL on v1. */
	const char *helpers_dir;
	const char *stepd_procs; /* lists slurmstepd; relative to step_X */
	const char *freezer_file;
	const char *frozen; /* what to write to freezer_file to freeze */
	const char *thawed; /* what to write to it to thaw */

	/* Files of the memory controller. */
	const char *kills_file; /* has the counter "oom_kill" */
	const char *usage_file;
	const char *limit_file;
	const char *peak_file;
	/*
	 * Keys in memory.stat. A key that starts with stat_prefix counts the
	 * whole subtree. The keys below include that prefix already.
	 */
	const char *stat_prefix;
	const char *shmem_key;
	const char *cache_keys[2];
	const char *unwritten_keys[2];
	const char *private_key;
};

/* v2 if mount has the file system type cgroup2, and in any other case v1. */
enum hierarchy hierarchy_at(const char *mount);

/* The names for this hierarchy. The result is static, and never NULL. */
const struct backend *backend_for(enum hierarchy hierarchy);

#define LAYOUT_PATH_SIZE 512

struct layout {
	enum hierarchy hierarchy;
	char mount[256];
	/*
	 * The mounted cgroup, as /proc/PID/cgroup names it. Remove this prefix
	 * from a path in that file to get a path from the mount point. It is ""
	 * if the true root is mounted.
	 */
	char root[LAYOUT_PATH_SIZE];
	char slice[LAYOUT_PATH_SIZE]; /* on v2, the parent of Slurm's scope */
};

/* A layout with only mount and hierarchy filled in. */
struct layout layout_at(const char *mount);

/*
 * Fill in root and, on v2, slice. The argument slice is CgroupSlice of
 * cgroup.conf, or NULL for its default. below_init is true if this release of
 * Slurm puts the slice below the parent of pid 1's cgroup, and false if
 * directly below the mount point. slurmd is the pid of slurmd, or 0 if it is
 * not running.
 */
void layout_locate(struct layout *layout, const char *slice, bool below_init,
		   pid_t slurmd);

/*
 * Get the path of a process's cgroup. controller is "" on v2. Returns -ENOENT
 * if that cgroup is outside the part of the hierarchy that is mounted, and also
 * if the process has gone.
 */
int layout_cgroup_of(const struct layout *layout, pid_t pid,
		     const char *controller, char *path, size_t size);

#endif
