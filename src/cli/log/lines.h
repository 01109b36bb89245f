/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading lines of any input, in a fixed amount of memory. */
#ifndef CGROUP2X_CLI_LOG_LINES_H
#define CGROUP2X_CLI_LOG_LINES_H

#include "common/util/base.h"

/* More than twice the longest record that the plugins can write. */
#define LINE_BYTES_MAX ((size_t)65536)

/* Start from zeroes and fd. */
struct lines {
	int fd;
	bool ended;
	size_t start;
	size_t end;
	char buffer[2 * LINE_BYTES_MAX + 1];
};

/*
 * 1 and the next line without its newline, good until the next call; 0 at the
 * end; -E2BIG for a line that was too long, and has been skipped.
 */
int lines_next(struct lines *lines, char **line, size_t *length);

/* Have at least count bytes at the start of the buffer, if there are any. */
int lines_peek(struct lines *lines, size_t count);

#endif
