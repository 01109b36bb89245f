/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether nodes are in service now, as the controller says through sinfo. */
#ifndef CGROUP2X_CLI_NODE_SINFO_H
#define CGROUP2X_CLI_NODE_SINFO_H

#include "cli/node/node.h"
#include "common/util/json.h"

enum service {
	/*
	 * sinfo has not answered, or has no such node. This must be 0, which is
	 * what a node that is missing from an answer reads as.
	 */
	SERVICE_UNKNOWN,
	SERVICE_IN,
	/* Drained with the janitor's reason, or that of Slurm's kill timer. */
	SERVICE_OUT_STUCK,
	/* Drained with such a reason, and also down or failing. */
	SERVICE_OUT_STUCK_AND_DOWN,
	/* Drained for any other reason, down or failing. */
	SERVICE_OUT_OTHER,
};

/*
 * Ask about one node, or about all if node is NULL. conf_path is slurm.conf, or
 * NULL for sinfo's default. A path stays in the environment as SLURM_CONF.
 * Returns an answer for sinfo_service(), which the caller releases, or NULL if
 * sinfo is missing, fails or takes over 5 s.
 */
struct json_object *sinfo_ask(const char *conf_path, const char *node);

/* Look a node up in an answer, which may be NULL. */
enum service sinfo_service(struct json_object *answer, const char *node);

/*
 * Returns 1 if this node is drained for a stuck step, and 0 if it is not. The
 * controller is asked only if a step is stuck, or if the janitor may have seen
 * such a drain. So a drain for a step that the janitor never saw stuck can be
 * missed. If the controller does not answer, or does not know the node, this
 * complains and returns -EIO.
 */
int sinfo_has_stuck_drain(const struct node *node, bool has_stuck_step);

#endif
