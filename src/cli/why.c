/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cgroup2x why: what happened to a job, as a timeline. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/log/sources.h"
#include "cli/log/timeline.h"
#include "cli/output.h"
#include "cli/table.h"

static bool parse_target(const char *text, struct timeline *timeline)
{
	const char *end = job_id_parse(text, &timeline->job);

	timeline->step = text_after(end, ".");
	return end && (timeline->step ? *timeline->step : !*end);
}

static void collect(const struct record *record, void *timeline)
{
	timeline_add(timeline, record);
}

static void add_field(struct text *text, struct json_object *group,
		      const char *key, const char *before, const char *after)
{
	char value[TEXT_SIZE];

	record_text(group, key, value, sizeof(value));
	if (*value)
		text_add(text, "%s%s%s", before, value, after);
}

/* "thread 5120 (dd)" */
static void add_subject(struct text *text, struct json_object *object,
			const char *label, const char *id_key)
{
	text_add(text, "%s", label);
	if (record_has_number(object, id_key))
		text_add(text, " %" PRIu64, record_number(object, id_key));
	add_field(text, object, "command", " (", ")");
}

static void add_remark(struct table *table, const struct text *remark)
{
	if (!remark->length)
		return;
	for (size_t i = 1; i < strlen(table->layout); i++)
		table_add(table, " ");
	table_add(table, "  %s", remark->str);
}

static void add_group(struct table *table, struct json_object *group)
{
	struct text details = { 0 };
	struct text stack = { 0 };

	add_subject(&details, group, "thread", "tid");
	add_field(&details, group, "state", ", state ", "");
	add_field(&details, group, "wchan", " in ", "");
	add_field(&details, group, "module", " [", "]");
	add_field(&details, group, "syscall", ", system call ", "");
	add_field(&details, group, "file", " on \"", "\"");
	add_field(&details, group, "mount", ", mount \"", "\"");
	add_field(&details, group, "fs_type", " (", ")");
	add_field(&details, group, "server", ", server ", "");
	add_remark(table, &details);
	add_field(&stack, group, "stack", "stack: ", "");
	add_remark(table, &stack);
}

static void add_mount(struct table *table, struct json_object *mount,
		      const char *label)
{
	struct text details = { 0 };

	text_add(&details, "%s", label);
	add_field(&details, mount, "mount", " \"", "\"");
	add_field(&details, mount, "fs_type", " (", ")");
	add_field(&details, mount, "server", ", server ", "");
	add_field(&details, mount, "source", ", source \"", "\"");
	add_remark(table, &details);
}

static void add_silent_mount(struct table *table, struct json_object *mount)
{
	add_mount(table, mount, "no answer from mount");
}

static void add_dead_mount(struct table *table, struct json_object *mount)
{
	add_mount(table, mount, "dead mount");
}

static void add_escaped(struct table *table, struct json_object *process)
{
	struct text details = { 0 };

	add_subject(&details, process, "escaped process", "pid");
	add_field(&details, process, "cgroup", " in cgroup \"", "\"");
	add_remark(table, &details);
}

/* The lists of a record, under its message. */
static void add_evidence(struct table *table, struct json_object *record)
{
	static const struct {
		const char *key;
		void (*add)(struct table *table, struct json_object *item);
	} lists[] = { { "stuck", add_group },
		      { "silent_mounts", add_silent_mount },
		      { "mounts", add_dead_mount },
		      { "escaped", add_escaped } };

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		const char *key = lists[i].key;

		for (size_t at = 0; at < record_count(record, key); at++) {
			struct json_object *item =
				event_get_item(record, key, at);

			if (json_object_is_type(item, json_type_object))
				lists[i].add(table, item);
		}
	}
}

static void print_text(const struct timeline *timeline)
{
	struct table table;

	table_start(&table, "lllll", "TIME NODE STEPID EVENT WHAT");
	for (size_t i = 0; i < timeline->count; i++) {
		const struct record *record = &timeline->entries[i].record;
		char message[TEXT_SIZE];

		record_text(record->json, "message", message, sizeof(message));
		table_add(&table, "%s", local_time_word(record->time_ms).str);
		table_add(&table, "%s", record->node);
		table_add(&table, "%s%s%s", job_id_word(&record->id).str,
			  *record->step ? "." : "", record->step);
		table_add(&table, "%s", record->kind);
		table_add(&table, "%s", message);
		add_evidence(&table, record->json);
	}
	table_finish(&table);
	if (timeline->kills || timeline->records > timeline->count)
		putchar('\n');
	if (timeline->records > timeline->count)
		output_line("%" PRIu64 " records from the middle are left out; "
			    "--since and --until bring them back.",
			    timeline->records - timeline->count);
	if (timeline->kills)
		output_line("In all, %s killed for lack of memory.",
			    count_word(timeline->kills, "process was",
				       "processes were")
				    .str);
}

static void print_json(const struct timeline *timeline,
		       const struct reader *reader)
{
	struct json_object *document = output_document();
	struct json_object *events = json_object_new_array();

	for (size_t i = 0; i < timeline->count; i++)
		event_append(events,
			     record_scrubbed(timeline->entries[i].record.json));
	event_set_number(document, "job", timeline->job.number);
	if (timeline->job.form != JOB_PLAIN)
		event_set_number(document,
				 timeline->job.form == JOB_ARRAY_TASK ?
					 "array_task" :
					 "het_offset",
				 timeline->job.index);
	output_set_text(document, "step", timeline->step ? timeline->step : "");
	event_set_number(document, "oom_kills", timeline->kills);
	event_set_number(document, "left_out",
			 timeline->records - timeline->count);
	event_set_number(document, "skipped_lines", reader->skipped);
	event_set(document, "events", events);
	output_json(document);
}

static void print_nothing(const struct timeline *timeline, const char *target)
{
	output_line("No record of %s %s.%s", timeline->step ? "step" : "job",
		    target,
		    timeline->job.form == JOB_PLAIN ?
			    "" :
			    " Some records have only the JobIDRaw that sacct "
			    "shows.");
}

enum outcome why_run(const struct options *options)
{
	scoped_free struct timeline *timeline =
		must(calloc(1, sizeof(*timeline)));
	struct reader reader = { .visit = collect, .data = timeline };
	const char *target = options->operands[0];
	int rc;

	if (!target) {
		complain("why needs a JOB or JOB.STEP");
		return OUTCOME_TROUBLE;
	}
	if (!parse_target(target, timeline)) {
		complain("\"%s\" is not a JOB or JOB.STEP, such as 17, 17.0, "
			 "1005_2.batch or 123+1",
			 target);
		return OUTCOME_TROUBLE;
	}
	rc = sources_read(&reader, options, options->operands + 1);
	timeline_finish(timeline);
	if (rc < 0 && !reader.records)
		return OUTCOME_TROUBLE;
	if (options->json)
		print_json(timeline, &reader);
	else if (timeline->count)
		print_text(timeline);
	else
		print_nothing(timeline, target);
	timeline_clear(timeline);
	if (rc < 0)
		return OUTCOME_TROUBLE;
	return timeline->records ? OUTCOME_FINE : OUTCOME_FINDING;
}
