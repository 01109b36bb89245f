/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's id as users know it. */
#include "cli/args/job_id.h"

#include <inttypes.h>
#include <stdio.h>

const char *job_id_parse(const char *text, struct job_id *id)
{
	const char *end;

	*id = (struct job_id){ .form = JOB_PLAIN };
	end = text_number(text, 10, &id->number);
	if (end && (*end == '_' || *end == '+')) {
		id->form = *end == '_' ? JOB_ARRAY_TASK : JOB_HET_COMPONENT;
		end = text_number(end + 1, 10, &id->index);
	}
	if (!id->number || id->number > UINT32_MAX || id->index > UINT32_MAX)
		return NULL;
	return end;
}

struct word job_id_word(const struct job_id *id)
{
	struct word word;

	if (id->form == JOB_PLAIN)
		snprintf(word.str, sizeof(word.str), "%" PRIu64, id->number);
	else
		snprintf(word.str, sizeof(word.str), "%" PRIu64 "%c%" PRIu32,
			 id->number, id->form == JOB_ARRAY_TASK ? '_' : '+',
			 (uint32_t)id->index);
	return word;
}

bool job_id_covers(const struct job_id *wanted, const struct job_id *id)
{
	return wanted->number == id->number &&
	       (wanted->form == JOB_PLAIN ||
		(wanted->form == id->form && wanted->index == id->index));
}

bool job_id_matches(const struct job_id *wanted, const struct event_source *job)
{
	struct job_id id;

	if (!wanted)
		return true;
	if (wanted->form == JOB_PLAIN && wanted->number == job->job_id)
		return true;
	if (!job_id_parse(event_job_word(job).str, &id))
		return false;
	return job_id_covers(wanted, &id);
}
