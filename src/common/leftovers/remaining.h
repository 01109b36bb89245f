/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which escaped processes and dead FUSE mounts of ended jobs are still there.
 * The janitor enters what it has found in the ledger, with the fields of a
 * "leftover" record. These functions check such entries against the node.
 */
#ifndef CGROUP2X_LEFTOVERS_REMAINING_H
#define CGROUP2X_LEFTOVERS_REMAINING_H

#include "common/report/event.h"

/* The kind of their entries in the ledger. */
#define REMAINING_KIND "strays"

/*
 * Returns a new object with the job's fields, and with those items of the
 * entry's "escaped" and "mounts" that are still there. The caller releases it.
 * Returns NULL if nothing remains.
 */
struct json_object *remaining_of(struct json_object *entry);

/*
 * Returns an array with remaining_of() for each entry of which something
 * remains. The caller releases it.
 */
struct json_object *remaining_list(const char *spool_dir);

#endif
