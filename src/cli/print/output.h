/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the command prints, made safe for a terminal. */
#ifndef CGROUP2X_CLI_PRINT_OUTPUT_H
#define CGROUP2X_CLI_PRINT_OUTPUT_H

#include "cli/print/terminal.h"
#include "common/report/event.h"
#include "common/util/text.h"

/*
 * text_clean() for what should have been through it already: sentences keep
 * their quotes, and an escape is not escaped again.
 */
void scrub(char *to, size_t size, const char *from, size_t length);

/* Add a string, scrubbed, to a JSON object. "" leaves the field out. */
void output_set_text(struct json_object *object, const char *key,
		     const char *value);

/* One scrubbed line, on stderr and on stdout. */
void complain(const char *format, ...) PRINTF_LIKE(1, 2);
void output_coloured(enum colour colour, const char *format, ...)
	PRINTF_LIKE(2, 3);
#define output_line(...) output_coloured(COLOUR_NONE, __VA_ARGS__)

/* A line for the reader to paste, so it is never wrapped. It must be clean. */
void output_command(const char *command);

/* The top of a JSON answer, which output_json() prints and takes over. */
struct json_object *output_document(void);
void output_json(struct json_object *document);

/* The same, or with print_text its text. */
void output_answer(struct json_object *document,
		   void (*print_text)(struct json_object *document));

/* Complains if any output was lost. */
int output_flush(void);

#endif
