/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The event record: one JSON object a line. doc/events.md has the fields. */
#ifndef CGROUP2X_REPORT_EVENT_H
#define CGROUP2X_REPORT_EVENT_H

#include <json.h>

#include "common/util/base.h"
#include "common/util/json.h"

#define EVENT_VERSION 1
#define NO_UID ((uid_t)-1)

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

#endif
