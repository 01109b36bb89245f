/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding each drain once, with its cause and its end, in records that come in
 * any order. One drain can have many records, and often no record says that it
 * has ended. drain.h describes the result.
 */
#ifndef CGROUP2X_CLI_DRAIN_DRAIN_FINDER_H
#define CGROUP2X_CLI_DRAIN_DRAIN_FINDER_H

#include "cli/drain/sorter.h"
#include "cli/log/record.h"

/* The drain is released after the call. json_object_get() keeps it. */
typedef void drain_visitor_t(struct json_object *drain, void *data);

/*
 * What is known of the node whose records are being followed. It is private to
 * drain_finder.c, which explains marks.
 */
struct node_drains {
	/* The latest mark, which names the node. */
	struct json_object *last;
	/* The latest exit of a step that was not in steps. */
	struct json_object *last_exit;
	/* A mark for each step that has been stuck, by "JOB.STEP". */
	struct json_object *steps;
	/* How many of those steps have not exited. */
	size_t stuck;
	/* The time of the latest mark, not counting those in last_exit. */
	int64_t seen_ms;
	/* The latest drain, which has not been visited yet, or NULL. */
	struct json_object *drain;
	/* The entry of steps that the drain's reason names, or NULL. */
	struct json_object *named;
};

/* Start from zeroes, and set visit, data and perhaps is_in_order. */
struct drain_finder {
	drain_visitor_t *visit;
	void *data;
	/* True if the records are one node's, in time order: no sort is run. */
	bool is_in_order;
	struct sorter marks; /* by node and time */
	struct node_drains node;
};

/*
 * Offer a record of any kind. This is a record_visitor_t, for a reader's
 * visit_history. With is_in_order, it may already visit drains. data is the
 * finder.
 */
void drain_finder_add(const struct record *record, void *data);

/* Visit the remaining drains and free all. Call this after the last record. */
void drain_finder_finish(struct drain_finder *finder);

#endif
