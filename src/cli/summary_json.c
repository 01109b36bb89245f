/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report's answer. */
#include "cli/output.h"
#include "cli/summary.h"
#include "cli/log/hostlist.h"

const char *grouping_key(enum grouping by)
{
	static const char *const keys[GROUPING_COUNT] = {
		"by_kind",	"by_user",	 "by_account",
		"by_partition", "by_array_job",	 "by_het_job",
		"by_node",	"by_wait_point", "by_drain_cause",
	};

	return keys[by];
}

const char *figure_key(enum figure figure)
{
	static const char *const keys[FIGURE_COUNT] = {
		"jobs",	      "records",    "oom_kills", "site_kills",
		"slow_exits", "unkillable", "drains",	 "longest_ms",
	};

	return keys[figure];
}

static struct json_object *row_to_json(const struct tally_row *row,
				       enum grouping by)
{
	struct json_object *object = json_object_new_object();

	field_set_text(object, "name", row->name);
	for (enum figure i = 0; i < FIGURE_COUNT; i++)
		if (i != FIGURE_DRAINS || by == BY_USER || by == BY_NODE ||
		    by == BY_DRAIN_CAUSE)
			field_set_number(object, figure_key(i),
					 row->figures[i]);
	return object;
}

static struct json_object *tally_to_json(const struct tally *tally,
					 enum grouping by)
{
	struct json_object *object = json_object_new_object();
	struct json_object *rows = json_object_new_array();

	for (size_t i = 0; i < tally->count; i++)
		array_append(rows, row_to_json(&tally->rows[i], by));
	field_set_flag(object, "exact", !tally->overflowed);
	field_set(object, "rows", rows);
	field_set(object, "others", row_to_json(&tally->rest, by));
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
leftovers_to_json(const struct leftover_sums *leftovers, uint64_t jobs)
{
	struct json_object *object = json_object_new_object();

	field_set_number(object, "jobs", jobs);
	field_set_number(object, "shmem_bytes", leftovers->shmem_bytes);
	field_set_number(object, "mounts", leftovers->mounts);
	field_set_number(object, "processes", leftovers->processes);
	return object;
}

struct json_object *summary_to_json(const struct summary *summary)
{
	scoped_free char *nodes = hostlist_format(summary->site_kill_nodes);
	struct json_object *document = output_document();
	const uint64_t *totals = summary->totals;

	field_set_number(document, "files", summary->files);
	field_set_number(document, "records", totals[FIGURE_RECORDS]);
	field_set_number(document, "skipped_lines", summary->skipped);
	if (totals[FIGURE_RECORDS]) {
		field_set_text(document, "first",
			       utc_time_word(summary->first_ms).str);
		field_set_text(document, "last",
			       utc_time_word(summary->last_ms).str);
	}
	field_set_number(document, "jobs", totals[FIGURE_JOBS]);
	field_set_flag(document, "jobs_exact", !summary->jobs.has_forgotten);
	field_set_number(document, "oom_kills", totals[FIGURE_KILLS]);
	field_set_number(document, "site_kills", totals[FIGURE_SITE_KILLS]);
	field_set_text(document, "site_kill_nodes", nodes);
	field_set_number(document, "drains", totals[FIGURE_DRAINS]);
	field_set(document, "open_drains",
		  json_object_get(summary->open_drains));
	for (enum grouping by = 0; by < GROUPING_COUNT; by++)
		field_set(document, grouping_key(by),
			  tally_to_json(&summary->tallies[by], by));
	field_set(
		document, "leftovers",
		leftovers_to_json(&summary->leftovers, summary->leftover_jobs));
	field_set(document, "slow_exits", exits_to_json(&summary->exits));
	field_set(document, "overdue", advice_to_json(&summary->advice));
	return document;
}
