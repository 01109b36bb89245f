/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one writer of the node's state. It reads, lets policy/drain.h decide,
 * stores what it knows, and writes.
 */
#ifndef CGROUP2X_JANITOR_NODE_STATE_H
#define CGROUP2X_JANITOR_NODE_STATE_H

#include "janitor/node_needs.h"

struct node_state;

struct node_state *node_state_create(const struct context *context);

/* Accepts NULL. A call that is under way is left to end by itself. */
void node_state_destroy(struct node_state *node, const struct context *context);

/* Start or collect the call that is due. Returns when more is, or NEVER_MS. */
int64_t node_state_attend(struct node_state *node, struct context *context,
			  const struct node_needs *needs,
			  struct node_reads *reads);

#endif
