/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which records the command line asks for. */
#ifndef CGROUP2X_CLI_ARGS_SELECTION_H
#define CGROUP2X_CLI_ARGS_SELECTION_H

#include "common/util/json.h"

struct selection {
	int64_t since_ms; /* INT64_MIN unless given */
	int64_t until_ms; /* NEVER_MS unless given */
	const char *users; /* names or uids with commas between, or NULL */
	const char *nodes; /* in Slurm's notation, or NULL */
};

/* Each of these takes NULL for a selection of everything. */
bool selection_has_time(const struct selection *selection, int64_t from_ms,
			int64_t to_ms);
bool selection_has_node(const struct selection *selection, const char *node);

/* Goes by the object's "user" and "uid". */
bool selection_has_user(const struct selection *selection,
			struct json_object *object);

#endif
