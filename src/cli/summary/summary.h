/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adding up records and drains, for the answer of "cgroup2x report". */
#ifndef CGROUP2X_CLI_SUMMARY_SUMMARY_H
#define CGROUP2X_CLI_SUMMARY_SUMMARY_H

#include "cli/log/reader.h"
#include "cli/summary/tally.h"

/* The tables of the report, by what their rows are named for. */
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

/* An empty summary. The selection must outlive it. */
struct summary *summary_create(const struct selection *selection);

/* Accepts NULL. */
void summary_destroy(struct summary *summary);

/*
 * Count a record. This is a visitor for a reader, which does the selecting.
 * data is the summary.
 */
void summary_add_record(const struct record *record, void *data);

/*
 * Count a drain, if it is selected. This is a visitor for a drain finder. data
 * is the summary.
 */
void summary_add_drain(struct json_object *drain, void *data);

/*
 * Return the report as JSON, which the caller releases. Each table has at most
 * top named rows. The reader supplies the counts of files and skipped lines.
 * Call this once, after the last record and drain.
 */
struct json_object *summary_finish(struct summary *summary,
				   const struct reader *reader, size_t top);

/* The key of a table in that JSON, and of a figure in one of its rows. */
const char *grouping_key(enum grouping by);
const char *figure_key(enum figure figure);

#endif
