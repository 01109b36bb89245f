/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Allocations that cannot fail. */
#ifndef CGROUP2X_CLI_UTIL_MUST_H
#define CGROUP2X_CLI_UTIL_MUST_H

#include "common/util/json.h"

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

#endif
