/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where Slurm's cgroups are on this node. Our paths of cgroups all start at the
 * mount point, which in a container need not be the root of the hierarchy.
 */
#ifndef CGROUP2X_CGROUP_LAYOUT_H
#define CGROUP2X_CGROUP_LAYOUT_H

#include "common/util/base.h"

enum hierarchy {
	HIERARCHY_V1 = 1,
	HIERARCHY_V2 = 2,
};

struct backend {
	/* Every tree that a step has a directory in, ending with NULL. */
	const char *const *controllers;
	const char *threads_file;
	const char *helpers_dir; /* below step_X, or NULL */
	const char *stepd_procs; /* from step_X, the list with slurmstepd */
	const char *freezer_file;
	const char *frozen;
	const char *thawed;

	const char *kills_file;
	const char *usage_file;
	const char *limit_file;
	const char *peak_file;
	const char *stat_prefix; /* of the subtree's counters in memory.stat */
	const char *shmem_key;
	const char *cache_keys[2];
	const char *unwritten_keys[2];
	const char *private_key;
};

/* Which hierarchy is mounted at mount, going by its file system type. */
enum hierarchy hierarchy_at(const char *mount);

const struct backend *backend_for(enum hierarchy hierarchy);

#define LAYOUT_PATH_SIZE 512

struct layout {
	enum hierarchy hierarchy;
	char mount[256];
	/* What /proc/PID/cgroup has before our paths; "" on a bare node. */
	char root[LAYOUT_PATH_SIZE];
	char slice[LAYOUT_PATH_SIZE]; /* on v2, the cgroup that has the scope */
};

/* Only the mount point and its hierarchy. */
struct layout layout_at(const char *mount);

/*
 * Fill in the rest. slice is CgroupSlice, or NULL for its default. below_init
 * says that this Slurm builds on the parent of pid 1's cgroup, and not on the
 * mount point. slurmd is 0 if it does not run.
 */
void layout_locate(struct layout *layout, const char *slice, bool below_init,
		   pid_t slurmd);

/* The cgroup of a process. -ENOENT if it is outside what is mounted. */
int layout_cgroup_of(const struct layout *layout, pid_t pid,
		     const char *controller, char *path, size_t size);

#endif
