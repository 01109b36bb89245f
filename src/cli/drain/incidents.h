/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Grouping drains into incidents. The drains of an incident share a cause and a
 * server or kernel module. A drain joins an incident if it starts no later than
 * INCIDENT_GAP_MS after an earlier drain's end. If the earlier drain has no end
 * on record, the limit is DRAIN_SILENCE_MS after it was last seen.
 */
#ifndef CGROUP2X_CLI_DRAIN_INCIDENTS_H
#define CGROUP2X_CLI_DRAIN_INCIDENTS_H

#include "cli/drain/sorter.h"

/* Start from {0}. */
struct incident_finder {
	struct sorter drains; /* by cause and start */
};

/* Add a drain, in any order. The caller keeps its own reference. */
void incident_finder_add(struct incident_finder *finder,
			 struct json_object *drain);

/*
 * Visit each incident, and free the finder. Call this after the last drain. An
 * incident is a JSON object with the fields of "cgroup2x drains --json", and
 * the visitor must release it.
 */
void incident_finder_finish(struct incident_finder *finder,
			    void (*visit)(struct json_object *incident,
					  void *data),
			    void *data);

#endif
