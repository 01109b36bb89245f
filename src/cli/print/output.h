/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Printing lines and JSON. Much of the text comes from jobs, or from records
 * that anybody may have written. It is scrubbed, so that it cannot steer a
 * terminal or forge a line.
 */
#ifndef CGROUP2X_CLI_PRINT_OUTPUT_H
#define CGROUP2X_CLI_PRINT_OUTPUT_H

#include "cli/print/terminal.h"
#include "common/report/event.h"
#include "common/util/text.h"

/*
 * Copy length bytes, and write each unsafe one as \xNN. Unlike text_clean(),
 * this keeps quotes, bars and backslashes. It therefore suits whole sentences,
 * and text that has been cleaned before, whose escapes are not escaped again.
 * What does not fit in size is cut off.
 */
void scrub(char *to, size_t size, const char *from, size_t length);

/* Set a field to a scrubbed copy of value. "" leaves the field out. */
void output_set_text(struct json_object *object, const char *key,
		     const char *value);

/* Print one scrubbed line on stderr, after "cgroup2x: ". */
void complain(const char *format, ...) PRINTF_LIKE(1, 2);

/*
 * Like output_line(), but in this colour if stdout is a terminal, unless
 * NO_COLOR or TERM rules colour out.
 */
void output_coloured(enum colour colour, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* Print one scrubbed line on stdout. On a terminal, it is wrapped. */
#define output_line(...) output_coloured(COLOUR_NONE, __VA_ARGS__)

/*
 * Print a shell command for the reader to paste. It is neither wrapped nor
 * scrubbed, so the caller must build it from safe text.
 */
void output_command(const char *command);

/* A new JSON answer, which so far has only its "version". */
struct json_object *output_document(void);

/*
 * Print an answer as JSON, and release it. This scrubs nothing, so the strings
 * in the answer must already be safe.
 */
void output_json(struct json_object *document);

/*
 * Flush stdout. Returns a negative errno if any output was lost, and complains
 * unless the cause is a closed pipe.
 */
int output_flush(void);

#endif
