/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one writer of the node's state. It reads, lets rule.h decide,
 * stores what it knows, and writes.
 */
#ifndef CGROUP2X_JANITOR_DRAIN_NODE_STATE_H
#define CGROUP2X_JANITOR_DRAIN_NODE_STATE_H

#include "janitor/drain/stuck_steps.h"

struct node_state;

struct node_state *node_state_create(const struct context *context);

/* Accepts NULL. A call that is under way is left to end by itself. */
void node_state_destroy(struct node_state *node, const struct context *context);

/* Start or collect the call that is due. Returns when more is, or NEVER_MS. */
int64_t node_state_run_due(struct node_state *node, struct context *context,
			   const struct stuck_steps *stuck_steps,
			   struct read_schedule *schedule);

#endif
