/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding the steps of a node, from outside them. */
#ifndef CGROUP2X_CGROUP_SCAN_H
#define CGROUP2X_CGROUP_SCAN_H

#include "common/cgroup/step.h"

struct scan {
	enum hierarchy hierarchy;
	const char *mount;
	const char *node; /* NULL for every node name on this machine */
	/* For each step, with a handle that is closed afterwards. */
	void (*step)(const struct stepcg *cg, void *data);
	/* For each job without steps, with its path. May be NULL. */
	void (*bare_job)(const char *path, void *data);
	void *data;
};

/* If this fails, some steps may not have been visited. */
int scan_steps(const struct scan *scan);

/* What a step's path says of it. */
struct step_name {
	char job[32]; /* the directory: "job_17", or an id of 26.05 */
	char step[32]; /* "0", "batch", "1+0" */
	uint32_t job_id; /* 0 if the directory does not say */
};

void scan_name_step(const struct stepcg *cg, struct step_name *name);

#endif
