/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Allocations that cannot fail. The command has nothing to undo, so it exits
 * when memory is short, and does not go on to print an answer with parts
 * missing. What it has printed by then may be cut short.
 */
#ifndef CGROUP2X_CLI_UTIL_MUST_H
#define CGROUP2X_CLI_UTIL_MUST_H

#include "common/util/json.h"

/* Say "out of memory", and exit with OUTCOME_TROUBLE. */
_Noreturn void exit_for_memory(void);

/* Returns its argument, or exits if that is NULL. */
void *must(void *allocated) __attribute__((returns_nonnull));

/* Format a new string, which the caller frees. */
char *must_print(const char *format, ...) PRINTF_LIKE(1, 2);

/* The text of json, which json owns. flags are json-c's JSON_C_TO_STRING_*. */
const char *must_format(struct json_object *json, int flags);

/*
 * Parse JSON, which the caller releases. Returns NULL if the text is no JSON.
 */
struct json_object *must_parse(struct json_tokener *tokener, const char *text,
			       size_t length);

/*
 * Make room for one more item in an array of count items, and return the array,
 * which may have moved. Start from NULL, and grow it only through this
 * function, since its capacity is worked out from count.
 */
void *must_grow(void *array, size_t count, size_t item_size);

#endif
