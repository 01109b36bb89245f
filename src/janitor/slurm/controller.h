/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The janitor's calls to the controller. Each can block for minutes, so it is
 * made in a child.
 */
#ifndef CGROUP2X_JANITOR_SLURM_CONTROLLER_H
#define CGROUP2X_JANITOR_SLURM_CONTROLLER_H

#include "common/report/reporter.h"
#include "common/settings/node_config.h"
#include "janitor/drain/rule.h"

/* What the controller says of a job. */
struct job_view {
	uint32_t job_id; /* 0 if it knows of none */
	bool over; /* completing, ended, requeued, or no longer on this node */
	uint32_t run; /* 1 until it is requeued */
};

enum node_change {
	NODE_DRAIN,
	NODE_FAIL,
	NODE_UNDRAIN,
};

/*
 * Load Slurm's library now, so that no call has to read a file system that may
 * hang by then. If this fails, each call tries again.
 */
void controller_open(const struct node_config *config,
		     struct reporter *reporter);

/* By job_id or, if that is 0, by the SLUID of one of its runs. */
int controller_view_job(const char *node, uint32_t job_id, uint64_t sluid,
			struct job_view *view);

int controller_view_node(const char *node, struct drain_view *view);

int controller_change_node(const char *node, enum node_change change,
			   const char *reason);

/* Their errors are Slurm's codes, negated, which include the C library's. */
const char *controller_error(int rc);

#endif
