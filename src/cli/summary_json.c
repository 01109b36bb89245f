/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report, for scripts. */
#include "cli/output.h"
#include "cli/summary.h"

static struct json_object *row_to_json(const struct tally_row *row)
{
	struct json_object *object = json_object_new_object();

	field_set_text(object, "name", row->name);
	field_set_number(object, "records", row->records);
	field_set_number(object, "oom_kills", row->kills);
	field_set_number(object, "slow_exits", row->slow_exits);
	field_set_number(object, "unkillable", row->unkillable);
	field_set_number(object, "longest_ms", (uint64_t)row->longest_ms);
	return object;
}

static struct json_object *tally_to_json(const struct tally *tally)
{
	struct json_object *object = json_object_new_object();
	struct json_object *rows = json_object_new_array();

	for (size_t i = 0; i < tally->count; i++)
		array_append(rows, row_to_json(&tally->rows[i]));
	field_set_flag(object, "exact", !tally->overflowed);
	field_set(object, "rows", rows);
	field_set(object, "others", row_to_json(&tally->rest));
	return object;
}

static struct json_object *exits_to_json(const struct exits *exits)
{
	struct json_object *object = json_object_new_object();
	struct json_object *buckets = json_object_new_array();

	for (size_t i = 0; i < EXIT_BUCKETS; i++) {
		struct json_object *bucket = json_object_new_object();

		field_set_number(bucket, "from_ms",
				 (uint64_t)exits_bucket_ms(i));
		field_set_number(bucket, "steps", exits->buckets[i]);
		array_append(buckets, bucket);
	}
	field_set_number(object, "steps", exits->count);
	field_set_number(object, "longest_ms", (uint64_t)exits->longest_ms);
	field_set(object, "histogram", buckets);
	return object;
}

static struct json_object *advice_to_json(const struct exit_advice *advice)
{
	struct json_object *object = json_object_new_object();
	struct json_object *choices = json_object_new_array();

	for (size_t i = 0; i < advice->count; i++) {
		struct json_object *choice = json_object_new_object();

		field_set_number(choice, "timeout_s",
				 advice->choices[i].timeout_s);
		field_set_number(choice, "steps", advice->choices[i].steps);
		array_append(choices, choice);
	}
	field_set_number(object, "steps", advice->overdue);
	field_set_number(object, "without_exit", advice->unfinished);
	field_set_number(object, "beyond_any_timeout", advice->hopeless);
	field_set_number(object, "in_outages", advice->outages);
	field_set_number(object, "longest_outage_ms",
			 (uint64_t)advice->longest_outage_ms);
	field_set(object, "enough", choices);
	return object;
}

static struct json_object *
leftovers_to_json(const struct leftover_sums *leftovers)
{
	struct json_object *object = json_object_new_object();

	field_set_number(object, "jobs", leftovers->jobs);
	field_set_number(object, "shmem_bytes", leftovers->shmem_bytes);
	field_set_number(object, "mounts", leftovers->mounts);
	field_set_number(object, "processes", leftovers->processes);
	return object;
}

void summary_print_json(const struct summary *summary)
{
	static const char *const keys[GROUPING_COUNT] = {
		"by_kind",	"by_user",    "by_account", "by_partition",
		"by_array_job", "by_het_job", "by_node",    "by_wait_point"
	};
	struct json_object *document = output_document();

	field_set_number(document, "files", summary->files);
	field_set_number(document, "records", summary->records);
	field_set_number(document, "skipped_lines", summary->skipped);
	if (summary->records) {
		field_set_text(document, "first",
			       utc_time_word(summary->first_ms).str);
		field_set_text(document, "last",
			       utc_time_word(summary->last_ms).str);
	}
	field_set_number(document, "oom_kills", summary->kills);
	field_set_number(document, "drains", summary->drains);
	for (enum grouping by = 0; by < GROUPING_COUNT; by++)
		field_set(document, keys[by],
			  tally_to_json(&summary->tallies[by]));
	field_set(document, "leftovers",
		  leftovers_to_json(&summary->leftovers));
	field_set(document, "slow_exits", exits_to_json(&summary->exits));
	field_set(document, "overdue", advice_to_json(&summary->advice));
	output_json(document);
}
