/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading files of event records, which may be compressed. The records are
 * handed to callbacks one at a time, so a file can be of any size.
 */
#ifndef CGROUP2X_CLI_LOG_READER_H
#define CGROUP2X_CLI_LOG_READER_H

#include "cli/args/selection.h"
#include "cli/log/record.h"

/* The record is released after the call. json_object_get() keeps its JSON. */
typedef void record_visitor_t(const struct record *record, void *data);

/* Start from zeroes, and set the selection and the visitors that are wanted. */
struct reader {
	const struct selection *selection; /* NULL for all */
	/* This visitor is given each selected record. */
	record_visitor_t *visit;
	void *data;
	/*
	 * This visitor is given each record of the selected nodes, whatever its
	 * time and its user. A drain in the selected period may begin or end
	 * outside that period.
	 */
	record_visitor_t *visit_history;
	void *history_data;
	/* The totals over all files that have been read. */
	uint64_t files;
	uint64_t records; /* selected or not */
	uint64_t skipped; /* lines and objects that are no good record */
	/* For a warning, such as "line 3 of FILE is not valid JSON". */
	struct text first_skipped;
};

/*
 * Read an open file that is not compressed. name is used in first_skipped.
 * Returns 0 or a negative errno, and does not complain.
 */
int reader_read_fd(struct reader *reader, int fd, const char *name);

/*
 * Read a file, or standard input if path is "-". Compressed input must be
 * seekable, so it cannot come from a pipe. If not all of it can be read, this
 * complains and returns a negative errno. A skipped line is no failure.
 */
int reader_read_file(struct reader *reader, const char *path);

#endif
