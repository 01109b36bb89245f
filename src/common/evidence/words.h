/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence as text, for a node's reason, the log and the terminal. */
#ifndef CGROUP2X_EVIDENCE_WORDS_H
#define CGROUP2X_EVIDENCE_WORDS_H

#include "common/evidence/evidence.h"
#include "common/report/event.h"
#include "common/util/json.h"

/*
 * Add the first group, and what it seems to wait for, to a node's reason: "pid
 * 42 (dd), state D in fuse_flush; looks like ...". The evidence must have a
 * group.
 *
 * Every user can read the reason, so it has no paths. With is_private, which is
 * for PrivateData=jobs, it has no command names either.
 */
void evidence_add_reason(struct text *text, const struct evidence *evidence,
			 bool is_private);

/*
 * Describe all the fields that evidence_to_json() has added to an object. visit
 * is called for each line.
 */
void evidence_describe(struct json_object *evidence, line_visitor_t *visit,
		       void *data);

#endif
