/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job has left, in words, from the fields of its "leftover" record. */
#ifndef CGROUP2X_LEFTOVERS_WORDS_H
#define CGROUP2X_LEFTOVERS_WORDS_H

#include "common/util/json.h"

/*
 * Add a summary, which starts with a space. For example: " up to 20.0 MiB of
 * shared memory or tmpfs files; 1 process outside its cgroups, namely pid 42
 * (dd)".
 */
void leftover_add_summary(struct text *text, struct json_object *record);

/*
 * Call visit with a line for each mount and each process that the record names.
 */
void leftover_describe(struct json_object *record, line_visitor_t *visit,
		       void *data);

#endif
