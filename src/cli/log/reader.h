/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Streaming the records of files, which may be compressed. */
#ifndef CGROUP2X_CLI_LOG_READER_H
#define CGROUP2X_CLI_LOG_READER_H

#include "cli/log/record.h"
#include "cli/options.h"

struct reader {
	/* For each record of the period. It is gone after the call. */
	void (*visit)(const struct record *record, void *data);
	void *data;
	int64_t since_ms;
	int64_t until_ms;
	/* Totals. */
	uint64_t files;
	uint64_t records; /* of any period */
	uint64_t skipped; /* lines and objects that are no good record */
	struct text first_skipped; /* "line 3 of FILE is damaged" */
};

/* Read an open file that is not compressed. The name is for first_skipped. */
int reader_read_fd(struct reader *reader, int fd, const char *name);

/* "-" is standard input. Complains if not all of it could be read. */
int reader_read_file(struct reader *reader, const char *path);

#endif
