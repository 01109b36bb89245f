/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading lines of any input. */
#include "cli/log/lines.h"

#include <string.h>

static int refill(struct lines *lines)
{
	ssize_t got;

	lines->end -= lines->start;
	memmove(lines->buffer, lines->buffer + lines->start, lines->end);
	lines->start = 0;
	got = TEMP_FAILURE_RETRY(read(lines->fd, lines->buffer + lines->end,
				      sizeof(lines->buffer) - 1 - lines->end));
	if (got < 0)
		return last_error();
	lines->end += (size_t)got;
	lines->ended = !got;
	return 0;
}

int lines_peek(struct lines *lines, size_t count)
{
	int rc = 0;

	while (rc == 0 && !lines->ended && lines->end - lines->start < count)
		rc = refill(lines);
	return rc;
}

int lines_next(struct lines *lines, char **line, size_t *length)
{
	bool overlong = false;

	for (;;) {
		char *start = lines->buffer + lines->start;
		size_t left = lines->end - lines->start;
		const char *newline = memchr(start, '\n', left);
		int rc;

		if (newline || lines->ended) {
			*line = start;
			*length = newline ? (size_t)(newline - start) : left;
			start[*length] = '\0';
			lines->start += *length + (newline != NULL);
			if (overlong || *length > LINE_BYTES_MAX)
				return -E2BIG;
			return left > 0;
		}
		if (left > LINE_BYTES_MAX) {
			overlong = true;
			lines->start = lines->end;
		}
		rc = refill(lines);
		if (rc < 0)
			return rc;
	}
}
