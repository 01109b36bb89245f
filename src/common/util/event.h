/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The event record: one JSON object a line. doc/events.md has the fields. */
#ifndef CGROUP2X_UTIL_EVENT_H
#define CGROUP2X_UTIL_EVENT_H

#include <json.h>

#include "common/util/base.h"

#define EVENT_VERSION 1
#define NO_UID ((uid_t)-1)

#define scoped_json __attribute__((cleanup(release_json)))

static inline void release_json(struct json_object **object)
{
	json_object_put(*object);
}

/* What a job is to its user. What does not apply, or is not known, is 0 or "".
 */
struct job_labels {
	uint32_t array_job;
	uint32_t array_task;
	uint32_t het_job;
	uint32_t het_offset;
	char account[64];
	char partition[64];
};

/* Whom an event is about. What is not known is 0, "" or NO_UID. */
struct event_source {
	uint32_t job_id;
	uid_t uid;
	char step[32];
	char user[64];
	char node[256];
	struct job_labels labels;
};

/* For messages: "17", "1005_2" or "123+1", and that with a step's ".0". */
struct word event_job_word(const struct event_source *source);
struct word event_step_word(const struct event_source *source);

/* NULL if memory is short, which the functions below accept. */
struct json_object *event_create(const char *kind,
				 const struct event_source *source);

/* The fields that say whom it is about, but for the node. */
void event_set_source(struct json_object *event,
		      const struct event_source *source);

/* For objects that we wrote ourselves. What is missing is 0 or "". */
void event_get_source(struct json_object *event, struct event_source *source);
uint64_t event_get_number(struct json_object *event, const char *key);
const char *event_get_text(struct json_object *event, const char *key);

/* Of an array there; NULL past its end. */
struct json_object *event_get_item(struct json_object *event, const char *key,
				   size_t index);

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
