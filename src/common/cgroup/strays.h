/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The escaped processes and the dead mounts of ended jobs, in a record and in
 * the ledger. */
#ifndef CGROUP2X_CGROUP_STRAYS_H
#define CGROUP2X_CGROUP_STRAYS_H

#include "common/cgroup/escapes.h"
#include "common/proc/dead_mounts.h"

struct strays {
	struct escapes escapes;
	struct dead_mounts mounts;
};

/* Add the fields "processes", "escaped" and "mounts", where there are any. */
void strays_to_json(const struct strays *strays, struct json_object *object);

/*
 * Enter them in the ledger, having dropped from strays the mounts that are
 * there for another job. Entries of which nothing remains are removed.
 */
void strays_enter(const char *spool_dir, const struct event_source *job,
		  struct strays *strays);

/*
 * What remains of them, as an array of objects that have a job's fields,
 * "escaped" and "mounts". The caller releases it.
 */
struct json_object *strays_remaining(const char *spool_dir);

#endif
