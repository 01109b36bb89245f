/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job has left, in words, from the fields of its record. */
#ifndef CGROUP2X_LEFTOVERS_WORDS_H
#define CGROUP2X_LEFTOVERS_WORDS_H

#include "common/util/json.h"

/* " 20 MiB of shared memory or tmpfs files; 1 process outside its cgroups, ..."
 */
void leftover_add_summary(struct text *text, struct json_object *record);

/* A line for each process and each mount that is named. */
void leftover_describe(struct json_object *record, line_visitor_t *visit,
		       void *data);

#endif
