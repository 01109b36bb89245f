/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The janitor's calls to the controller. Each call can block for minutes, so
 * make it in a child process: see forked_call.h. Each returns 0, or a negative
 * code for controller_error(). The two calls about the node are urgent, and
 * raise the priority of the process that makes them.
 */
#ifndef CGROUP2X_JANITOR_SLURM_CONTROLLER_H
#define CGROUP2X_JANITOR_SLURM_CONTROLLER_H

#include "common/report/reporter.h"
#include "common/settings/node_config.h"
#include "janitor/drain/rule.h"

/* What the controller says of a job. */
struct job_view {
	uint32_t job_id; /* 0 if the controller knows no such job */
	/*
	 * True if the job is unknown, completing, ended or waiting to run
	 * again, or if this node is not one of its nodes.
	 */
	bool over;
	uint32_t run; /* 1 for the first run, and one more after each requeue */
};

enum node_change {
	NODE_DRAIN, /* set the DRAIN flag, which clears FAIL */
	NODE_FAIL, /* set the FAIL flag, which clears DRAIN */
	NODE_UNDRAIN, /* clear the DRAIN flag */
};

/*
 * Load Slurm's library and slurm.conf at the janitor's start, so that no later
 * call has to read a file system that may hang by then. A failure is logged,
 * and each call then tries again. config must stay valid for all later calls.
 */
void controller_open(const struct node_config *config,
		     struct reporter *reporter);

/*
 * Ask about the job with this job_id. If that is 0, ask by sluid, which is
 * Slurm's unique id of one run of a job. That works only from Slurm 26.05. It
 * is no error if the job is unknown.
 */
int controller_view_job(const char *node, uint32_t job_id, uint64_t sluid,
			struct job_view *view);

/* Read the node's state. */
int controller_view_node(const char *node, struct drain_view *view);

/* Change the node's state, and set its reason. NODE_UNDRAIN ignores reason. */
int controller_change_node(const char *node, enum node_change change,
			   const char *reason);

/*
 * The text for an error of the calls above. Such an error is a negated code of
 * Slurm's or a negated errno.
 */
const char *controller_error(int rc);

#endif
