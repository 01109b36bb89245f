/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What differs between cgroup v1 and v2. Private to this folder. */
#ifndef CGROUP2X_CGROUP_BACKEND_H
#define CGROUP2X_CGROUP_BACKEND_H

#include "common/cgroup/memory.h"
#include "common/cgroup/step.h"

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
	const char *shmem_key;
	const char *cache_keys[2];

	/* Open the handle's directories. */
	int (*open)(struct stepcg *cg);
	int (*read_activity)(const struct stepcg *cg,
			     struct thrash_sample *sample);
	int (*alarm_open)(const struct stepcg *cg, struct alarm *alarm);
	int (*alarm_read)(const struct stepcg *cg, struct alarm *alarm);
};

extern const struct backend backend_v1;
extern const struct backend backend_v2;

const struct backend *backend_for(enum hierarchy hierarchy);

/* The first error, other than absence, among the handle's directories. */
int backend_check_dirs(const struct stepcg *cg);

/* Open the directory of the step, plus suffix, in one controller's tree. */
int backend_open_dir(const struct stepcg *cg, const char *controller,
		     const char *suffix);

/* Take the fault counters from a memory.stat whose keys have this prefix. */
void backend_parse_activity(const char *stat, const char *prefix,
			    struct thrash_sample *sample);

#endif
