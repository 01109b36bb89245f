/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each drain once, with its cause and its end, from records in any order. */
#ifndef CGROUP2X_CLI_DRAIN_DRAIN_FINDER_H
#define CGROUP2X_CLI_DRAIN_DRAIN_FINDER_H

#include "cli/drain/sorter.h"
#include "cli/log/record.h"

/*
 * A drain has the fields of "cgroup2x drains --json", but with start_ms and
 * end_ms for its times, and seen_ms for the last record that tells of it. It is
 * gone after the visit.
 */
typedef void drain_visitor_t(struct json_object *drain, void *data);

/* Start from {0}. */
struct node_drains {
	struct json_object *last; /* the latest mark */
	struct json_object *last_exit; /* of a step that was not among these: */
	struct json_object
		*steps; /* the mark of each that was stuck, by name */
	size_t stuck; /* those of them that have not exited */
	int64_t seen_ms; /* the last mark of any of them */
	struct json_object *drain; /* the latest */
	struct json_object *
		named; /* the step that its reason names, if still among them */
};

/* Start from zeroes and the first three. */
struct drain_finder {
	drain_visitor_t *visit;
	void *data;
	bool is_in_order; /* one node's live log, which needs no sorting */
	struct sorter marks; /* by node and time */
	struct node_drains node;
};

/* Other kinds of record are passed over. */
void drain_finder_add(const struct record *record, void *finder);

/* After the last record. */
void drain_finder_finish(struct drain_finder *finder);

#endif
