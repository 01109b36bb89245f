/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence, in words and in JSON. */
#ifndef CGROUP2X_EVIDENCE_WORDS_H
#define CGROUP2X_EVIDENCE_WORDS_H

#include "common/evidence/evidence.h"
#include "common/report/event.h"
#include "common/util/json.h"

/*
 * What the first group seems to wait for, each part after "; ". It has types,
 * servers and daemons, but no paths.
 */
void evidence_add_verdict(struct text *text, const struct evidence *evidence);

/* "pid 42 (dd), state D in fuse_flush", of an item of "stuck". It has no paths.
 */
void evidence_add_summary(struct text *text, struct json_object *group);

/* All that evidence_to_json() has added to an object, for the log or a
 * terminal. */
void evidence_describe(struct json_object *evidence, line_visitor_t *visit,
		       void *data);

#endif
