/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence, in words and in JSON. */
#ifndef CGROUP2X_EVIDENCE_WORDS_H
#define CGROUP2X_EVIDENCE_WORDS_H

#include "common/evidence/evidence.h"
#include "common/report/event.h"
#include "common/util/json.h"

/*
 * The first group, and what it seems to wait for, for a node's reason: "pid 42
 * (dd), state D in fuse_flush; looks like ...". It has no paths. With
 * is_private, it names no command either.
 */
void evidence_add_reason(struct text *text, const struct evidence *evidence,
			 bool is_private);

/* All that evidence_to_json() has added to an object, for the log or a
 * terminal. */
void evidence_describe(struct json_object *evidence, line_visitor_t *visit,
		       void *data);

#endif
