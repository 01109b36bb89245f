/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence as JSON, from which words.h describes it. */
#ifndef CGROUP2X_EVIDENCE_RECORD_H
#define CGROUP2X_EVIDENCE_RECORD_H

#include "common/evidence/evidence.h"
#include "common/util/json.h"

/* Add the fields "processes", "threads", "stuck" and "silent_mounts". */
void evidence_to_json(const struct evidence *evidence,
		      struct json_object *object);

struct json_object *silent_mounts_to_json(const struct silent_mounts *silent);

#endif
