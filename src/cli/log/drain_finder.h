/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each drain once, with its cause and its end, from records in any order. */
#ifndef CGROUP2X_CLI_LOG_DRAIN_FINDER_H
#define CGROUP2X_CLI_LOG_DRAIN_FINDER_H

#include "cli/log/record.h"
#include "cli/log/sorter.h"

/* Start from {0}. */
struct drain_finder {
	struct sorter marks; /* what records say of drains, by node and time */
};

/*
 * A drain has the fields of "cgroup2x drains --json", but with start_ms and
 * end_ms for its times, and seen_ms for the last record that tells of it.
 */
typedef void drain_visitor_t(struct json_object *drain, void *data);

/* Other kinds of record are passed over. */
void drain_finder_add(struct drain_finder *finder, const struct record *record);

/* After the last record. Each drain is gone after its visit. */
void drain_finder_finish(struct drain_finder *finder, drain_visitor_t *visit,
			 void *data);

#endif
