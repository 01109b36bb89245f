/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record of what a job has left. */
#include "janitor/leftovers/report.h"

#include <inttypes.h>

#include "common/leftovers/ledger.h"
#include "common/leftovers/remaining.h"
#include "common/leftovers/words.h"
#include "common/util/clock.h"

/*
 * Add to the message what is done about the escaped processes, and return the
 * word for the record's "action" field.
 */
static const char *add_action(struct text *text,
			      const struct settings *settings, bool killed)
{
	const uint32_t *value = settings->value;

	if (killed) {
		text_add(text, ", now killed");
		return "killed";
	}
	if (value[SETTING_ESCAPE_ACTION] != ESCAPE_KILL ||
	    value[SETTING_ENFORCE])
		return "reported";
	text_add(text, ", which would have been killed, but Enforce=no");
	return "would_kill";
}

static void found_to_json(const struct found_leftovers *found,
			  struct json_object *object)
{
	if (found->escapes.count)
		field_set_number(object, "processes", found->escapes.count);
	for (size_t i = 0; i < MIN(found->escapes.count, ESCAPES_NAMED); i++) {
		const struct escape *escape = &found->escapes.named[i];
		struct json_object *item = json_object_new_object();

		field_set_number(item, "pid", (uint64_t)escape->pid);
		field_set_text(item, "command", escape->name);
		field_set_text(item, "cgroup", escape->cgroup);
		field_append(object, "escaped", item);
	}
	for (size_t i = 0; i < found->mounts.count; i++) {
		const struct dead_mount *mount = &found->mounts.named[i];
		struct json_object *item = json_object_new_object();

		field_set_text(item, "mount", mount->point);
		field_set_text(item, "fs_type", mount->type);
		field_set_text(item, "source", mount->source);
		field_set_number(item, "connection", mount->connection);
		field_set_number(item, "mounted_ms",
				 (uint64_t)mount->mounted_ms);
		field_append(object, "mounts", item);
	}
}

static void drop_known_mounts(struct dead_mounts *mounts,
			      struct json_object *known)
{
	struct json_object *item;

	for (size_t i = 0; (item = field_item(known, "mounts", i)); i++)
		for (size_t k = 0; k < mounts->count; k++)
			if (mounts->named[k].connection ==
			    field_number(item, "connection"))
				mounts->named[k] =
					mounts->named[--mounts->count];
}

/*
 * Enter what has been found in the ledger. First go through the ledger's older
 * entries: drop from found each mount that one of them has already, and remove
 * each entry whose processes and mounts have all gone.
 */
static void enter_in_ledger(const char *spool_dir,
			    const struct event_source *job,
			    struct found_leftovers *found)
{
	scoped_json struct json_object *entries =
		ledger_read(spool_dir, REMAINING_KIND);
	struct json_object_iter at;
	struct json_object *entry;
	struct text name = { 0 };

	if (!entries)
		return;
	json_object_object_foreachC (entries, at) {
		scoped_json struct json_object *rest = remaining_of(at.val);

		drop_known_mounts(&found->mounts, rest);
		if (!rest)
			ledger_remove(spool_dir, at.key);
	}
	if (!found->escapes.count && !found->mounts.count)
		return;
	entry = json_object_new_object();
	event_set_source(entry, job);
	found_to_json(found, entry);
	text_add(&name, REMAINING_KIND ".%u.%" PRId64, job->job_id,
		 clock_wall_ms());
	ledger_put(spool_dir, name.str, entry);
	ledger_trim(spool_dir, REMAINING_KIND);
}

void leftover_report(const struct context *context,
		     const struct event_source *job, uint64_t shmem_bytes,
		     struct found_leftovers *found, bool killed)
{
	const struct dead_mounts *mounts = &found->mounts;
	const char *action = "reported";
	struct json_object *event;
	struct text text = { 0 };

	if (found->escapes.count || mounts->count)
		enter_in_ledger(context->config.spool_dir, job, found);
	if (!shmem_bytes && !found->escapes.count && !mounts->count)
		return;
	event = event_create("leftover", job);
	text_add(&text, "job %s has left on %s:", event_job_word(job).str,
		 job->node);
	if (shmem_bytes)
		field_set_number(event, "shmem_bytes", shmem_bytes);
	found_to_json(found, event);
	leftover_add_summary(&text, event);
	if (found->escapes.count)
		action = add_action(&text, &context->config.settings, killed);
	field_set_text(event, "action", action);
	report_event(context->reporter, REPORT_INFO, event, text.str);
}
