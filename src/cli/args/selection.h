/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which records --since, --until, --user and --nodelist ask for. Each function
 * takes a NULL selection to mean all records.
 */
#ifndef CGROUP2X_CLI_ARGS_SELECTION_H
#define CGROUP2X_CLI_ARGS_SELECTION_H

#include "common/util/json.h"

struct selection {
	int64_t since_ms; /* INT64_MIN unless given */
	int64_t until_ms; /* NEVER_MS unless given */
	const char *users; /* names or uids with commas between, or NULL */
	const char *nodes; /* in Slurm's notation, or NULL */
};

/* Whether the time from from_ms to to_ms overlaps the selected period. */
bool selection_has_time(const struct selection *selection, int64_t from_ms,
			int64_t to_ms);
bool selection_has_node(const struct selection *selection, const char *node);

/* Whether the "user" or the "uid" of a record or a drain is selected. */
bool selection_has_user(const struct selection *selection,
			struct json_object *object);

#endif
