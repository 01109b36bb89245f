/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Drains that overlap in time, and share a cause and a server. */
#ifndef CGROUP2X_CLI_DRAIN_INCIDENTS_H
#define CGROUP2X_CLI_DRAIN_INCIDENTS_H

#include "cli/drain/sorter.h"

/* Start from {0}. */
struct incident_finder {
	struct sorter drains; /* by cause and start */
};

void incident_finder_add(struct incident_finder *finder,
			 struct json_object *drain);

/* After the last drain. The visitor takes over each incident. */
void incident_finder_finish(struct incident_finder *finder,
			    void (*visit)(struct json_object *incident,
					  void *data),
			    void *data);

#endif
