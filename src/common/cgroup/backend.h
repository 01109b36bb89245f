/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names that differ between cgroup v1 and v2. */
#ifndef CGROUP2X_CGROUP_BACKEND_H
#define CGROUP2X_CGROUP_BACKEND_H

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
};

/* Which hierarchy is mounted at mount, going by its file system type. */
enum hierarchy hierarchy_at(const char *mount);

const struct backend *backend_for(enum hierarchy hierarchy);

#endif
