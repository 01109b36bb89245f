/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ledger's entries for jobs whose leftovers have yet to be searched for. */
#include "common/leftovers/pending.h"

#include <inttypes.h>

#include "common/leftovers/ledger.h"
#include "common/util/text.h"

static struct text entry_name(uint32_t job_id)
{
	struct text name = { 0 };

	text_add(&name, LEDGER_JOB ".%u", job_id);
	return name;
}

void pending_save(const char *spool_dir, const struct pending_job *job)
{
	struct json_object *entry = json_object_new_object();
	struct text sluid = { 0 };

	if (!entry)
		return;
	event_set_source(entry, &job->source);
	json_object_object_del(entry, "step");
	/* Despite their stored names, these are times since the epoch. */
	field_set_number(entry, "first_ms", (uint64_t)job->first_wall_ms);
	field_set_number(entry, "end_ms", (uint64_t)job->end_wall_ms);
	/*
	 * A SLUID can be too large for a JSON number, so it is stored as text.
	 */
	text_add(&sluid, "%" PRIu64, job->sluid);
	field_set_text(entry, "sluid", sluid.str);
	/* The stored form has 0 or 1 here, and not a JSON boolean. */
	field_set_number(entry, "is_over", job->is_over);
	ledger_put(spool_dir, entry_name(job->source.job_id).str, entry);
}

bool pending_exists(const char *spool_dir, uint32_t job_id)
{
	return ledger_has(spool_dir, entry_name(job_id).str);
}

void pending_remove(const char *spool_dir, uint32_t job_id)
{
	ledger_remove(spool_dir, entry_name(job_id).str);
}

void pending_trim(const char *spool_dir)
{
	ledger_trim(spool_dir, LEDGER_JOB);
}

void pending_each(const char *spool_dir,
		  void (*visit)(const struct pending_job *job, void *data),
		  void *data)
{
	scoped_json struct json_object *entries =
		ledger_read(spool_dir, LEDGER_JOB);
	struct json_object_iter at;

	if (!entries)
		return;
	json_object_object_foreachC (entries, at) {
		struct pending_job job = {
			.first_wall_ms =
				(int64_t)field_number(at.val, "first_ms"),
			.end_wall_ms = (int64_t)field_number(at.val, "end_ms"),
			.is_over = field_number(at.val, "is_over"),
		};

		event_get_source(at.val, &job.source);
		text_number(field_text(at.val, "sluid"), 10, &job.sluid);
		visit(&job, data);
	}
}
