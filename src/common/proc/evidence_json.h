/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence as the event record and the command have it. */
#ifndef CGROUP2X_PROC_EVIDENCE_JSON_H
#define CGROUP2X_PROC_EVIDENCE_JSON_H

#include "common/event.h"
#include "common/proc/evidence.h"

/* Add the fields "processes", "threads" and "stuck" to an object. */
void evidence_to_json(const struct evidence *evidence,
		      struct json_object *object);

#endif
