/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Following one node's drains through its records, in time order. */
#ifndef CGROUP2X_CLI_LOG_NODE_DRAINS_H
#define CGROUP2X_CLI_LOG_NODE_DRAINS_H

#include "common/util/json.h"

/*
 * A mark is what one record says of drains: its "kind", its time as "start_ms",
 * its node, its step and any evidence. Those of one moment come in this order.
 */
enum mark_kind {
	MARK_STUCK,
	MARK_DRAIN,
	MARK_STILL_DRAINED,
	MARK_EXIT,
	MARK_RESUME,
	MARK_KINDS,
};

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

/* Takes over the mark. One of another node starts that node. */
void node_drains_take(struct node_drains *node, struct json_object *mark,
		      drain_visitor_t *visit, void *data);
void node_drains_finish(struct node_drains *node, drain_visitor_t *visit,
			void *data);

#endif
