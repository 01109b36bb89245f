/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the report has counted, and its two forms. */
#ifndef CGROUP2X_CLI_SUMMARY_SUMMARY_H
#define CGROUP2X_CLI_SUMMARY_SUMMARY_H

#include "cli/log/reader.h"
#include "cli/summary/tally.h"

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

struct summary *summary_create(const struct selection *selection);
void summary_destroy(struct summary *summary);

void summary_add_record(const struct record *record, void *summary);
void summary_add_drain(struct json_object *drain, void *summary);

struct json_object *summary_finish(struct summary *summary,
				   const struct reader *reader, size_t top);

/* The keys in that answer. */
const char *grouping_key(enum grouping by);
const char *figure_key(enum figure figure);

#endif
