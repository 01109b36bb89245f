/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding the steps of a node by listing Slurm's cgroup directories. The
 * janitor and the command use this, since they run outside any step.
 */
#ifndef CGROUP2X_CGROUP_SCAN_H
#define CGROUP2X_CGROUP_SCAN_H

#include "common/cgroup/stepcg.h"

/* The levels from the top of a tree down to a step. */
enum scan_level {
	SCAN_TOP, /* the root of the freezer tree; only on v1 */
	SCAN_OUTER, /* Slurm's slice on v2; "slurm" on v1 */
	SCAN_INNER, /* Slurm's scope on v2; "uid_U" on v1 */
	SCAN_JOB,
	SCAN_STEP,
};

struct scan {
	const struct layout *layout;
	const char *node; /* NULL for every node name on this machine */
	/*
	 * Called for each directory, before its children are listed. path
	 * starts at the mount point. The scan goes on after an error.
	 */
	int (*visit)(const char *path, enum scan_level level, void *data);
	void *data;
};

/*
 * Visit every directory from the top down to the steps. If this fails, some
 * steps may have been missed. Returns -ENOENT if the cgroup that slurmd makes
 * at its start does not exist.
 */
int scan_all(const struct scan *scan);

/* Whether a directory of this name, at this level, leads to a step. */
bool scan_wants(const struct scan *scan, enum scan_level level,
		const char *name);

/* Visit this directory and those below it. One that has gone is no error. */
int scan_from(const struct scan *scan, const char *path, enum scan_level level);

/*
 * Turn a cgroup's path into an absolute one, in the freezer tree on v1. The
 * buffer "to" must have PATH_MAX bytes.
 */
void scan_locate(const struct layout *layout, const char *path, char *to);

/*
 * What the path of a step's cgroup says about the step. A SLUID is Slurm's
 * unique id for one run of a job.
 */
struct step_name {
	char job[32]; /* the job's directory: "job_17", or a SLUID from 26.05 */
	char step[32]; /* "0", "batch", "1+0" */
	uint32_t job_id; /* 0 if the directory is named by a SLUID */
	uint64_t sluid; /* 0 if the directory is named by a job id */
};

/* Fill in name. A part that the path does not give is "" or 0. */
void scan_name_step(const struct stepcg *cg, struct step_name *name);

#endif
