/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sorting any number of JSON objects in little memory, with sort(1). */
#ifndef CGROUP2X_CLI_DRAIN_SORTER_H
#define CGROUP2X_CLI_DRAIN_SORTER_H

#include "cli/util/filter.h"
#include "common/util/json.h"

/* Start from {0}. The whole command exits if sort fails. */
struct sorter {
	struct filter sort;
	FILE *input;
	FILE *output;
	struct json_tokener *tokener;
};

/*
 * Add an object, and release it. Objects sort by the bytes of their keys, and
 * then by their JSON text. A key must have no newline. The first call sets
 * LC_ALL=C in the environment, and makes the whole process ignore SIGPIPE.
 */
void sorter_add(struct sorter *sorter, const char *key,
		struct json_object *object);

/*
 * The next object in order, which the caller releases. Objects with the same
 * key and text come only once. Nothing may be added after the first call. Go on
 * until this returns NULL, which also frees the sorter.
 */
struct json_object *sorter_next(struct sorter *sorter);

/* Append a time to a key, padded so that earlier times sort first. */
void sorter_key_add_time(struct text *key, int64_t time_ms);

#endif
