/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The escaped processes and the dead mounts of ended jobs, in a record and in
 * the ledger. */
#ifndef CGROUP2X_LEFTOVERS_REMAINING_H
#define CGROUP2X_LEFTOVERS_REMAINING_H

#include "common/report/event.h"

/* The kind of their entries in the ledger. */
#define REMAINING_KIND "strays"

/* What remains of one entry, or NULL if nothing does. The caller releases it.
 */
struct json_object *remaining_of(struct json_object *entry);

/*
 * What remains of them, as an array of objects that have a job's fields,
 * "escaped" and "mounts". The caller releases it.
 */
struct json_object *remaining_list(const char *spool_dir);

#endif
