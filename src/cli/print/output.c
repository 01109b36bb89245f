/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Printing scrubbed lines and JSON. */
#include "cli/print/output.h"

#include <stdio.h>
#include <string.h>

#include "cli/util/must.h"

#define DOCUMENT_VERSION 1

static bool is_punctuation(char byte)
{
	return byte == '\\' || byte == '"' || byte == '\'' || byte == '|';
}

void scrub(char *to, size_t size, const char *from, size_t length)
{
	const char *end = from + length;
	size_t used = 0;

	/*
	 * An escape takes four bytes. Stop when one may not fit, or else it
	 * could be dropped while a later, shorter character is kept.
	 */
	while (from < end && used + 4 < size) {
		const char *stop = from;

		if (is_punctuation(*from)) {
			to[used++] = *from++;
			continue;
		}
		while (stop < end && !is_punctuation(*stop))
			stop++;
		text_clean(to + used, size - used, from, (size_t)(stop - from));
		used += strlen(to + used);
		from = stop;
	}
	to[used] = '\0';
}

void output_set_text(struct json_object *object, const char *key,
		     const char *value)
{
	char clean[2 * TEXT_SIZE];

	scrub(clean, sizeof(clean), value, strlen(value));
	field_set_text(object, key, clean);
}

static char *scrubbed(const char *format, va_list args) PRINTF_LIKE(1, 0);

/*
 * Format and scrub a line, which the caller frees. A struct text will not do,
 * since a list of nodes can be of any length.
 */
static char *scrubbed(const char *format, va_list args)
{
	scoped_free char *line = NULL;
	const int length = vasprintf(&line, format, args);
	const size_t size = 4 * ((size_t)length + 2);
	char *clean = must(length < 0 ? NULL : malloc(size));

	scrub(clean, size, line, (size_t)length);
	return clean;
}

void complain(const char *format, ...)
{
	char *line;
	va_list args;

	va_start(args, format);
	line = scrubbed(format, args);
	va_end(args);
	fprintf(stderr, "cgroup2x: %s\n", line);
	free(line);
}

void output_coloured(enum colour colour, const char *format, ...)
{
	char *line;
	va_list args;
	int indent;

	va_start(args, format);
	line = scrubbed(format, args);
	va_end(args);
	indent = (int)strspn(line, " ");
	terminal_print(line, colour, 0, indent ? indent + 2 : 0);
	putchar('\n');
	free(line);
}

void output_command(const char *command)
{
	printf("    %s\n", command);
}

struct json_object *output_document(void)
{
	struct json_object *document = must(json_object_new_object());

	field_set_number(document, "version", DOCUMENT_VERSION);
	return document;
}

void output_json(struct json_object *document)
{
	puts(must_format(document,
			 JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
	json_object_put(document);
}

int output_flush(void)
{
	int rc = fflush(stdout) == 0 && !ferror(stdout) ? 0 : last_error();

	if (rc < 0 && rc != -EPIPE)
		complain("cannot write the output: %s", error_word(rc).str);
	return rc;
}
