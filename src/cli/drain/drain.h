/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A drain, as the answers give it. */
#ifndef CGROUP2X_CLI_DRAIN_DRAIN_H
#define CGROUP2X_CLI_DRAIN_DRAIN_H

#include "cli/args/selection.h"
#include "common/util/json.h"

bool drain_is_open(struct json_object *drain);

/* Its end, or the last record that tells of it. */
int64_t drain_last_ms(struct json_object *drain);

bool drain_is_selected(struct json_object *drain,
		       const struct selection *selection);

/* "waiting on nfs4 from filer3", "a GPU driver". Also for an incident. */
struct text drain_cause(struct json_object *drain);

/* Add start, end and duration_ms, from the times that it has. Returns it. */
struct json_object *drain_add_dates(struct json_object *drain);

#endif
