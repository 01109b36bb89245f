/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence, in words and in JSON. */
#ifndef CGROUP2X_PROC_EVIDENCE_WORDS_H
#define CGROUP2X_PROC_EVIDENCE_WORDS_H

#include "common/proc/evidence.h"
#include "common/util/event.h"

/* "pid 42 (dd), state D in fuse_flush": no arguments and no paths. */
void evidence_add_summary(struct text *text,
			  const struct evidence_group *group);

/*
 * What the first group seems to wait for, each part after "; ". It has types,
 * servers and daemons, but no paths.
 */
void evidence_add_verdict(struct text *text, const struct evidence *evidence);

/* "mount \"/data\" (nfs4) from server1", with what is known of that. */
void evidence_add_mount(struct text *text, const struct hung_mount *mount);

/* Everything about a group but its stack. */
void evidence_add_details(struct text *text,
			  const struct evidence_group *group);

/* Add the fields "processes", "threads", "stuck" and "silent_mounts". */
void evidence_to_json(const struct evidence *evidence,
		      struct json_object *object);

#endif
