/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the report has counted, and its two forms. */
#ifndef CGROUP2X_CLI_SUMMARY_H
#define CGROUP2X_CLI_SUMMARY_H

#include "cli/log/exits.h"
#include "cli/log/leftover_sums.h"
#include "cli/log/tally.h"

enum grouping {
	BY_KIND,
	BY_USER,
	BY_ACCOUNT,
	BY_PARTITION,
	BY_ARRAY_JOB,
	BY_HET_JOB,
	BY_NODE,
	BY_WAIT_POINT,
	GROUPING_COUNT,
};

struct summary {
	uint64_t files;
	uint64_t skipped;
	uint64_t records;
	uint64_t kills;
	uint64_t drains; /* not those that put back another's reason */
	int64_t first_ms; /* these two only if there are records */
	int64_t last_ms;
	struct tally tallies[GROUPING_COUNT];
	struct leftover_sums leftovers;
	struct exits exits;
	struct exit_advice advice;
};

void summary_print_text(const struct summary *summary);
void summary_print_json(const struct summary *summary);

#endif
