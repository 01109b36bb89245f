/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the command prints, made safe for a terminal. */
#ifndef CGROUP2X_CLI_OUTPUT_H
#define CGROUP2X_CLI_OUTPUT_H

#include "cli/terminal.h"
#include "common/report/event.h"
#include "common/util/text.h"

/* How the command exits. */
enum outcome {
	OUTCOME_FINE,
	OUTCOME_FINDING, /* it worked, and the answer is bad news or none */
	OUTCOME_TROUBLE, /* it could not do all that was asked */
};

/* The command has nothing to undo, so it exits when memory is short. */
_Noreturn void exit_for_memory(void);
void *must(void *allocated) __attribute__((returns_nonnull));
char *must_print(const char *format, ...) PRINTF_LIKE(1, 2);
const char *must_format(struct json_object *json, int flags);

/* NULL if the text is no JSON. */
struct json_object *must_parse(struct json_tokener *tokener, const char *text,
			       size_t length);

/* Make space for one more in an array of count items that only this grows. */
void *must_grow(void *array, size_t count, size_t item_size);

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
