/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding the steps of a node, from outside them. */
#ifndef CGROUP2X_CGROUP_SCAN_H
#define CGROUP2X_CGROUP_SCAN_H

#include "common/cgroup/stepcg.h"

/* The levels from the top of a tree down to a step. */
enum scan_level {
	SCAN_TOP, /* only on v1 */
	SCAN_OUTER, /* Slurm's slice on v2; Slurm's own directory on v1 */
	SCAN_INNER, /* Slurm's scope on v2; a user's directory on v1 */
	SCAN_JOB,
	SCAN_STEP,
};

struct scan {
	const struct layout *layout;
	const char *node; /* NULL for every node name on this machine */
	/* For each directory, before it is listed. path is a cgroup's. */
	int (*visit)(const char *path, enum scan_level level, void *data);
	void *data;
};

/*
 * If this fails, some steps may not have been visited. -ENOENT if the cgroup
 * that slurmd makes at its start is not there.
 */
int scan_all(const struct scan *scan);

/* Whether a directory of this name, at this level, leads to a step. */
bool scan_wants(const struct scan *scan, enum scan_level level,
		const char *name);

/* Visit this directory and those below it. One that has gone is no error. */
int scan_from(const struct scan *scan, const char *path, enum scan_level level);

/* Where a cgroup is in the file system. to has PATH_MAX bytes. */
void scan_locate(const struct layout *layout, const char *path, char *to);

/* What a step's path says of it. */
struct step_name {
	char job[32]; /* the directory: "job_17", or an id of 26.05 */
	char step[32]; /* "0", "batch", "1+0" */
	uint32_t job_id; /* 0 if the directory does not say */
	uint64_t sluid; /* likewise */
};

void scan_name_step(const struct stepcg *cg, struct step_name *name);

#endif
