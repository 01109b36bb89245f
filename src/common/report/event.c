/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The event record. */
#include "common/report/event.h"

#include <stdio.h>
#include <string.h>

#include "common/util/clock.h"
#include "common/util/text.h"

struct word event_job_word(const struct event_source *source)
{
	const struct job_labels *job = &source->labels;
	struct word word;

	if (job->array_job)
		snprintf(word.str, sizeof(word.str), "%u_%u", job->array_job,
			 job->array_task);
	else if (job->het_job)
		snprintf(word.str, sizeof(word.str), "%u+%u", job->het_job,
			 job->het_offset);
	else
		snprintf(word.str, sizeof(word.str), "%u", source->job_id);
	return word;
}

struct word event_step_word(const struct event_source *source)
{
	struct word word;

	snprintf(word.str, sizeof(word.str), "%.21s.%.17s",
		 event_job_word(source).str, source->step);
	return word;
}

void event_set_source(struct json_object *event,
		      const struct event_source *source)
{
	const struct job_labels *job = &source->labels;

	if (source->job_id)
		field_set_number(event, "job", source->job_id);
	field_set_text(event, "step", source->step);
	if (source->uid != NO_UID)
		field_set_number(event, "uid", source->uid);
	field_set_text(event, "user", source->user);
	if (job->array_job) {
		field_set_number(event, "array_job", job->array_job);
		field_set_number(event, "array_task", job->array_task);
	}
	if (job->het_job) {
		field_set_number(event, "het_job", job->het_job);
		field_set_number(event, "het_offset", job->het_offset);
	}
	field_set_text(event, "account", job->account);
	field_set_text(event, "partition", job->partition);
}

void event_get_source(struct json_object *event, struct event_source *source)
{
	struct job_labels *job = &source->labels;

	*source = (struct event_source){
		.job_id = (uint32_t)field_number(event, "job"),
		.uid = json_object_object_get(event, "uid") ?
			       (uid_t)field_number(event, "uid") :
			       NO_UID,
	};
	text_copy(source->step, sizeof(source->step),
		  field_text(event, "step"));
	text_copy(source->user, sizeof(source->user),
		  field_text(event, "user"));
	job->array_job = (uint32_t)field_number(event, "array_job");
	job->array_task = (uint32_t)field_number(event, "array_task");
	job->het_job = (uint32_t)field_number(event, "het_job");
	job->het_offset = (uint32_t)field_number(event, "het_offset");
	text_copy(job->account, sizeof(job->account),
		  field_text(event, "account"));
	text_copy(job->partition, sizeof(job->partition),
		  field_text(event, "partition"));
}

struct json_object *event_create(const char *kind,
				 const struct event_source *source)
{
	struct json_object *event = json_object_new_object();

	field_set_number(event, "version", EVENT_VERSION);
	field_set_text(event, "time", utc_time_word(clock_wall_ms()).str);
	field_set_text(event, "event", kind);
	field_set_text(event, "node", source->node);
	event_set_source(event, source);
	return event;
}
