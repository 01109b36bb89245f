/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The event record: one JSON object a line. doc/events.md has the fields. */
#ifndef CGROUP2X_UTIL_EVENT_H
#define CGROUP2X_UTIL_EVENT_H

#include <json.h>

#include "common/util/base.h"

#define EVENT_VERSION 1
#define NO_UID ((uid_t)-1)

/* Whom an event is about. What is not known is 0, "" or NO_UID. */
struct event_source {
	uint32_t job_id;
	uid_t uid;
	char step[32];
	char user[64];
	char node[256];
};

/* "17.0", for messages. */
struct word event_step_word(const struct event_source *source);

/* NULL if memory is short, which the functions below accept. */
struct json_object *event_create(const char *kind,
				 const struct event_source *source);

/* Text must have been through text_clean(). "" leaves the field out. */
void event_set_text(struct json_object *event, const char *key,
		    const char *value);
void event_set_number(struct json_object *event, const char *key,
		      uint64_t value);
void event_set_flag(struct json_object *event, const char *key, bool value);

/* These take over value, also when they fail. */
void event_set(struct json_object *event, const char *key,
	       struct json_object *value);
void event_append(struct json_object *array, struct json_object *value);

/*
 * Add one line to a file that only its owner, who must be us, can read. The
 * file is opened anew each time, so it can be rotated without notice. A line
 * that does not fit on the disk is taken back whole.
 */
int event_write(const char *path, const char *line);

#endif
