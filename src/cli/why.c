/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cgroup2x why: what happened to a job, as a timeline. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/args/hostlist.h"
#include "cli/commands.h"
#include "cli/log/sources.h"
#include "cli/log/timeline.h"
#include "cli/print/output.h"
#include "cli/print/table.h"
#include "cli/util/must.h"
#include "common/evidence/words.h"
#include "common/leftovers/words.h"

/* Read JOB or JOB.STEP into the timeline. Returns false if it is neither. */
static bool parse_target(const char *text, struct timeline *timeline)
{
	const char *end = job_id_parse(text, &timeline->job);

	timeline->step = text_after(end, ".");
	if (timeline->step)
		return *timeline->step != '\0';
	return end && *end == '\0';
}

static void collect(const struct record *record, void *timeline)
{
	timeline_add(timeline, record);
}

/* Add a row that has only a line of text, under a record's message. */
static void add_remark(const char *line, void *data)
{
	struct table *table = data;

	/* Leave every column but the last blank. */
	for (size_t i = 1; i < strlen(table->layout); i++)
		table_add(table, " ");
	table_add(table, "  %s", line);
}

static bool has_same(const struct record *a, const struct record *b,
		     const char *key)
{
	return !strcmp(field_text(a->json, key), field_text(b->json, key));
}

/*
 * Whether record can be folded into first. Only four kinds of record can, and
 * only the fields below are compared. The time, the node and the figures may
 * differ.
 */
static bool is_repeat(const struct record *first, const struct record *record)
{
	return (record_is(first, "oom_kill") || record_is(first, "sigkill") ||
		record_is(first, "drain") ||
		record_is(first, "still_drained")) &&
	       record_is(record, first->kind) &&
	       record->job_id == first->job_id &&
	       has_same(first, record, "step") &&
	       has_same(first, record, "command") &&
	       has_same(first, record, "limit") &&
	       has_same(first, record, "reason") &&
	       has_same(first, record, "sender_command") &&
	       has_same(first, record, "sender_uid");
}

/*
 * If two or more records in a row repeat the one at index, add one line that
 * stands for them. Returns how many records the caller is to skip.
 */
static size_t fold_repeats(const struct timeline *timeline, size_t index,
			   struct table *table)
{
	scoped_json struct json_object *nodes = must(json_object_new_object());
	const struct timeline_entry *first = &timeline->entries[index];
	scoped_free char *list = NULL;
	struct text line = { 0 };
	size_t count = 0;

	while (index + count + 1 < timeline->count &&
	       is_repeat(&first->record, &first[count + 1].record)) {
		count++;
		hostlist_add(nodes, first[count].record.node);
	}
	if (count < 2)
		return 0;
	list = hostlist_format(nodes);
	text_add(&line, "and %zu more like it, until %s%s%s", count,
		 local_time_word(first[count].record.time_ms).str,
		 *list ? ", on " : "", list);
	add_remark(line.str, table);
	return count;
}

/* Whether the kernel killed a whole step along with an OOM victim. */
static bool has_kills_with_step(const struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->count; i++)
		if (record_flag(timeline->entries[i].record.json, "with_step"))
			return true;
	return false;
}

static void print_text(const struct timeline *timeline)
{
	struct table table;

	table_start(&table, "llll", "TIME NODE STEPID WHAT");
	for (size_t i = 0; i < timeline->count; i++) {
		const struct record *record = &timeline->entries[i].record;
		char message[TEXT_SIZE];

		record_text(record->json, "message", message, sizeof(message));
		table_add(&table, "%s", local_time_word(record->time_ms).str);
		table_add(&table, "%s", record->node);
		table_add(&table, "%s%s%s", job_id_word(&record->id).str,
			  *record->step ? "." : "", record->step);
		table_add(&table, "%s", *message ? message : record->kind);
		evidence_describe(record->json, add_remark, &table);
		leftover_describe(record->json, add_remark, &table);
		i += fold_repeats(timeline, i, &table);
	}
	table_finish(&table);
	if (timeline->kills || timeline->records > timeline->count)
		putchar('\n');
	if (timeline->records > timeline->count)
		output_line("%" PRIu64 " records from the middle are left out; "
			    "--since and --until bring them back.",
			    timeline->records - timeline->count);
	if (timeline->kills)
		output_line("In all, %s killed for lack of memory%s.",
			    count_word(timeline->kills, "process was",
				       "processes were")
				    .str,
			    has_kills_with_step(timeline) ?
				    ", and the rest of the step with it" :
				    "");
}

static void print_json(const struct timeline *timeline,
		       const struct reader *reader)
{
	struct json_object *document = output_document();
	struct json_object *events = json_object_new_array();

	for (size_t i = 0; i < timeline->count; i++)
		array_append(events,
			     record_scrubbed(timeline->entries[i].record.json));
	field_set_number(document, "job", timeline->job.number);
	if (timeline->job.form != JOB_PLAIN)
		field_set_number(document,
				 timeline->job.form == JOB_ARRAY_TASK ?
					 "array_task" :
					 "het_offset",
				 timeline->job.index);
	output_set_text(document, "step", timeline->step ? timeline->step : "");
	field_set_number(document, "oom_kills", timeline->kills);
	field_set_number(document, "left_out",
			 timeline->records - timeline->count);
	field_set_number(document, "skipped_lines", reader->skipped);
	field_set(document, "events", events);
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
	if (rc == -EACCES)
		complain("a job's own lines are in its error output, and at "
			 "some sites in: sacct -X -o AdminComment%%200 -j %s",
			 job_id_word(&timeline->job).str);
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
