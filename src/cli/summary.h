/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the report has counted, and its two forms. */
#ifndef CGROUP2X_CLI_SUMMARY_H
#define CGROUP2X_CLI_SUMMARY_H

#include "cli/log/exits.h"
#include "cli/log/leftover_sums.h"
#include "cli/log/tally.h"
#include "cli/log/trial.h"
#include "cli/log/selection.h"

enum grouping {
	BY_KIND,
	BY_USER,
	BY_ACCOUNT,
	BY_PARTITION,
	BY_ARRAY_JOB,
	BY_HET_JOB,
	BY_NODE,
	BY_WAIT_POINT,
	BY_DRAIN_CAUSE,
	GROUPING_COUNT,
};

struct summary {
	uint64_t files;
	uint64_t skipped;
	uint64_t totals[FIGURE_COUNT];
	uint64_t leftover_jobs;
	int64_t first_ms; /* these two only if there are records */
	int64_t last_ms;
	const struct selection *selection;
	struct job_counter jobs;
	struct json_object *open_drains; /* an array */
	struct json_object *site_kill_nodes; /* a set */
	struct tally tallies[GROUPING_COUNT];
	struct leftover_sums leftovers;
	struct trial trial;
	struct exits exits;
	struct exit_advice advice;
};

struct json_object *summary_to_json(const struct summary *summary);
void summary_print(struct json_object *answer);

/* The keys in that answer. */
const char *grouping_key(enum grouping by);
const char *figure_key(enum figure figure);

#endif
