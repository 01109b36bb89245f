/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the janitor share. Only its own thread touches this. */
#ifndef CGROUP2X_PROCTRACK_JANITOR_OFFICE_H
#define CGROUP2X_PROCTRACK_JANITOR_OFFICE_H

#include "common/slurm/site.h"
#include "plugins/proctrack/cgroup2x/janitor/inquiry.h"

struct office {
	struct site site;
	struct reporter *reporter;
	struct inquiries *inquiries;
	int64_t round_ms; /* when this round began */
	/* When the latest view of the node was asked for, or 0. */
	int64_t viewed_ms;
	/* The same, of the latest that left the node out of service. */
	int64_t drained_ms;
};

/* What the steps of a round, taken together, mean for the node. */
struct agenda {
	bool alert; /* look again soon */
	bool bomb; /* and sooner still, so as not to miss its job's end */
	bool stuck;
	bool must_drain;
	int64_t view_due_ms;
	/* The step that a drain is to be blamed on, if there is one. */
	const char *reason;
	const struct event_source *source;
	bool reason_is_stuck;
};

#endif
