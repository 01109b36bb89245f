/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each drain once, with its cause and its end, from records in any order. */
#include "cli/log/drain_finder.h"

#include <string.h>

#include "cli/output.h"
#include "common/evidence/cause.h"

static void copy_text(struct json_object *to, struct json_object *from,
		      const char *key)
{
	char value[RECORD_NAME_SIZE * 2];

	record_text(from, key, value, sizeof(value));
	/* A FUSE daemon has another pid on each node. */
	if (strstr(value, " (pid "))
		*strstr(value, " (pid ") = '\0';
	field_set_text(to, key, value);
}

static void copy_evidence(struct json_object *mark, struct json_object *record)
{
	struct json_object *group = field_item(record, "stuck", 0);
	struct json_object *silent = field_item(record, "silent_mounts", 0);
	const char *cause = field_text(record, "cause");
	struct json_object *mount = NULL;

	copy_text(mark, record, "cause");
	copy_text(mark, group, "module");
	if (*field_text(group, "server") || record_flag(group, "waiting_on")) {
		mount = group;
		field_set_flag(mark, "waiting_on", true);
	} else if (!strcmp(cause, "unknown") ?
			   !*field_text(group, "module") :
			   cause_of_fs_type(field_text(silent, "fs_type")) ==
				   cause_named(cause)) {
		mount = silent;
	}
	copy_text(mark, mount, "fs_type");
	copy_text(mark, mount, "server");
}

void drain_finder_add(struct drain_finder *finder, const struct record *record)
{
	static const char *const kinds[MARK_KINDS] = { "unkillable", "drain",
						       "still_drained",
						       "slow_exit", "resume" };
	enum mark_kind kind = 0;
	struct json_object *mark;
	struct text key = { 0 };

	while (kind < MARK_KINDS && !record_is(record, kinds[kind]))
		kind++;
	/* A step that went before any evidence was taken has caused no drain.
	 */
	if (kind == MARK_KINDS || record_flag(record->json, "foreign") ||
	    (kind == MARK_EXIT && !record->overdue &&
	     !*field_text(record->json, "cause")))
		return;
	mark = must(json_object_new_object());
	field_set_number(mark, "kind", kind);
	field_set_text(mark, "node", record->node);
	field_set_number(mark, "start_ms", (uint64_t)MAX(record->time_ms, 0));
	field_set_number(mark, "job", record->job_id);
	field_set_text(mark, "job_id", job_id_word(&record->id).str);
	field_set_text(mark, "step", record->step);
	copy_text(mark, record->json, "user");
	if (record_has_number(record->json, "uid"))
		field_set_number(mark, "uid",
				 record_number(record->json, "uid"));
	copy_evidence(mark, record->json);
	text_add(&key, "%s", record->node);
	sorter_key_add_time(&key, record->time_ms);
	if (finder->is_in_order)
		node_drains_take(&finder->node, mark, finder->visit,
				 finder->data);
	else
		sorter_add(&finder->marks, key.str, mark);
}

void drain_finder_finish(struct drain_finder *finder)
{
	struct json_object *mark;

	while ((mark = sorter_next(&finder->marks)))
		node_drains_take(&finder->node, mark, finder->visit,
				 finder->data);
	node_drains_finish(&finder->node, finder->visit, finder->data);
}
