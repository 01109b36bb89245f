/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sorting any number of JSON objects in little memory, with sort(1). */
#ifndef CGROUP2X_CLI_DRAIN_SORTER_H
#define CGROUP2X_CLI_DRAIN_SORTER_H

#include "cli/util/filter.h"
#include "common/util/json.h"

/* Start from {0}. The command exits if sort fails. */
struct sorter {
	struct filter sort;
	FILE *input;
	FILE *output;
	struct json_tokener *tokener;
};

/* Takes over the object. Keys sort by their bytes, and have no newline. */
void sorter_add(struct sorter *sorter, const char *key,
		struct json_object *object);

/*
 * After the last has been added. Exact copies come once. The caller releases
 * each, and goes on until NULL, which also frees the sorter.
 */
struct json_object *sorter_next(struct sorter *sorter);

/* Add a time to a key, so that it sorts. */
void sorter_key_add_time(struct text *key, int64_t time_ms);

#endif
