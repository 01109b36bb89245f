/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The checks of a node, once it has been read as far as it could be. */
#ifndef CGROUP2X_CLI_NODE_JUDGE_H
#define CGROUP2X_CLI_NODE_JUDGE_H

#include "cli/node/findings.h"
#include "cli/node/node.h"

/* Every check, those below included. */
void judge_node(const struct node *node, struct findings *findings);

/* The cgroup version and the kernel's features. */
void judge_kernel(const struct node *node, struct findings *findings);

/* Settings of Slurm's that are valid, yet defeat the plugins. */
void judge_traps(const struct node *node, struct findings *findings);

#endif
