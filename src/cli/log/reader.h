/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Streaming the records of files, which may be compressed. */
#ifndef CGROUP2X_CLI_LOG_READER_H
#define CGROUP2X_CLI_LOG_READER_H

#include "cli/args/selection.h"
#include "cli/log/record.h"

typedef void record_visitor_t(const struct record *record, void *data);

struct reader {
	const struct selection *selection; /* NULL for all */
	/* For each selected record, which is gone after the call; or NULL. */
	record_visitor_t *visit;
	void *data;
	/* Is given the selected nodes' records of any time and user; or NULL.
	 */
	record_visitor_t *visit_history;
	void *history_data;
	/* Totals. */
	uint64_t files;
	uint64_t records; /* selected or not */
	uint64_t skipped; /* lines and objects that are no good record */
	struct text first_skipped; /* "line 3 of FILE is damaged" */
};

/* Read an open file that is not compressed. The name is for first_skipped. */
int reader_read_fd(struct reader *reader, int fd, const char *name);

/* "-" is standard input. Complains if not all of it could be read. */
int reader_read_file(struct reader *reader, const char *path);

#endif
