/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the controller says of nodes now, through one call to sinfo. */
#ifndef CGROUP2X_CLI_NODE_SINFO_H
#define CGROUP2X_CLI_NODE_SINFO_H

#include "cli/node/node.h"
#include "common/util/json.h"

enum service {
	SERVICE_UNKNOWN,
	SERVICE_IN,
	SERVICE_OUT_STUCK, /* with a reason of Slurm's kill timer, or ours */
	SERVICE_OUT_STUCK_AND_DOWN,
	SERVICE_OUT_OTHER,
};

/*
 * Ask about one node, or with NULL about all. conf_path may be NULL too.
 * Returns NULL if sinfo is missing, fails, or takes over 5 s.
 */
struct json_object *sinfo_ask(const char *conf_path, const char *node);

/* The answer may be NULL. */
enum service sinfo_service(struct json_object *answer, const char *node);

/*
 * 1 or 0. This asks the controller only if there may be such a drain, and
 * complains if that fails.
 */
int sinfo_has_stuck_drain(const struct node *node, bool has_stuck_step);

#endif
