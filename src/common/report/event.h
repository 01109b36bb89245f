/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The event record, which is one JSON object on one line. This makes the fields
 * that all records share. doc/events.md describes every field.
 */
#ifndef CGROUP2X_REPORT_EVENT_H
#define CGROUP2X_REPORT_EVENT_H

#include <json.h>

#include "common/util/base.h"
#include "common/util/json.h"

#define EVENT_VERSION 1
#define NO_UID ((uid_t)-1)

/*
 * The names by which a user knows a job, besides its id. A field that does not
 * apply, or is not known, is 0 or "".
 */
struct job_labels {
	uint32_t array_job;
	uint32_t array_task;
	uint32_t het_job;
	uint32_t het_offset;
	char account[64];
	char partition[64];
};

/*
 * The job and step that an event is about. A field that is not known is 0, ""
 * or NO_UID.
 */
struct event_source {
	uint32_t job_id;
	uid_t uid;
	char step[32];
	char user[64];
	char node[256];
	struct job_labels labels;
};

/*
 * The job's name in messages: "17", or "1005_2" for a task of an array, or
 * "123+1" for a part of a heterogeneous job.
 */
struct word event_job_word(const struct event_source *source);

/* The step's name in messages, such as "17.0" or "1005_2.batch". */
struct word event_step_word(const struct event_source *source);

/*
 * Make a record of this kind, with the present time and the fields of source.
 * Returns NULL if there is no memory. The field_set functions and
 * report_event() accept NULL, so the caller need not check.
 */
struct json_object *event_create(const char *kind,
				 const struct event_source *source);

/* Add the fields of source to an object, except for the node's name. */
void event_set_source(struct json_object *event,
		      const struct event_source *source);

/*
 * The reverse of event_set_source(). It does not check the fields, so use it
 * only on objects that cgroup2x wrote. A missing field gives 0, "" or NO_UID.
 * The node's name is always set to "".
 */
void event_get_source(struct json_object *event, struct event_source *source);

#endif
