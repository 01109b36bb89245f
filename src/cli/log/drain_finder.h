/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each drain once, with its cause and its end, from records in any order. */
#ifndef CGROUP2X_CLI_LOG_DRAIN_FINDER_H
#define CGROUP2X_CLI_LOG_DRAIN_FINDER_H

#include "cli/log/record.h"
#include "cli/log/sorter.h"
#include "cli/log/node_drains.h"

/* Start from zeroes and the first three. */
struct drain_finder {
	drain_visitor_t *visit;
	void *data;
	bool is_in_order; /* one node's live log, which needs no sorting */
	struct sorter marks; /* by node and time */
	struct node_drains node;
};

/* Other kinds of record are passed over. */
void drain_finder_add(struct drain_finder *finder, const struct record *record);

/* After the last record. */
void drain_finder_finish(struct drain_finder *finder);

#endif
