/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Allocations that cannot fail. */
#include "cli/util/must.h"

#include <stdio.h>

#include "cli/util/outcome.h"

void exit_for_memory(void)
{
	fputs("cgroup2x: out of memory\n", stderr);
	exit(OUTCOME_TROUBLE);
}

void *must(void *allocated)
{
	if (!allocated)
		exit_for_memory();
	return allocated;
}

/* Before 0.17, json-c tells of a failed allocation only through errno. */
struct json_object *must_parse(struct json_tokener *tokener, const char *text,
			       size_t length)
{
	struct json_object *json;

	json_tokener_reset(tokener);
	errno = 0;
	json = json_tokener_parse_ex(tokener, text, (int)length);
	if (errno == ENOMEM)
		exit_for_memory();
	return json;
}

const char *must_format(struct json_object *json, int flags)
{
	const char *text;

	errno = 0;
	text = json_object_to_json_string_ext(
		json, flags | JSON_C_TO_STRING_NOSLASHESCAPE);
	if (!text || errno == ENOMEM)
		exit_for_memory();
	return text;
}

char *must_print(const char *format, ...)
{
	char *text = NULL;
	va_list args;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return must(length < 0 ? NULL : text);
}

/* The space doubles whenever count reaches a power of two. */
void *must_grow(void *array, size_t count, size_t item_size)
{
	if (count & (count - 1))
		return array;
	return must(reallocarray(array, count ? 2 * count : 1, item_size));
}
