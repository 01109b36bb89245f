/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What this node's slurmd is running with, as against its files. */
#ifndef CGROUP2X_CLI_NODE_RUNNING_H
#define CGROUP2X_CLI_NODE_RUNNING_H

#include "cli/node/node.h"

struct running {
	bool has_slurmd;
	bool is_known; /* the rest is; it takes root, in slurmd's pid namespace
			*/
	bool has_proctrack;
	bool has_task;
	bool is_replaced; /* a loaded plugin's file has been removed since */
	bool has_janitor;
};

struct running running_inspect(const struct node *node);

/*
 * 1 or 0. This asks the controller only if there may be such a drain, and
 * complains if that fails.
 */
int running_has_our_drain(const struct node *node, bool has_stuck_step);

#endif
