/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Evidence as JSON, for event records and for the command. doc/events.md lists
 * the fields.
 */
#ifndef CGROUP2X_EVIDENCE_RECORD_H
#define CGROUP2X_EVIDENCE_RECORD_H

#include "common/evidence/evidence.h"
#include "common/util/json.h"

/*
 * Add the fields "processes", "threads" and "stuck" to object, and
 * "silent_mounts" if there are any.
 */
void evidence_to_json(const struct evidence *evidence,
		      struct json_object *object);

/* Returns an array, which the caller releases. */
struct json_object *silent_mounts_to_json(const struct silent_mounts *silent);

#endif
