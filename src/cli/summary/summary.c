/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adding up records and drains, and the result as JSON. */
#include "cli/summary/summary.h"

#include <string.h>

#include "cli/args/hostlist.h"
#include "cli/drain/drain.h"
#include "cli/print/output.h"
#include "cli/summary/exits.h"
#include "cli/summary/trial.h"
#include "cli/util/must.h"

/*
 * One job counter serves the whole report. Each table uses its enum grouping as
 * its group there, and the totals and the trial use the numbers that follow.
 */
#define GROUP_TOTALS GROUPING_COUNT
#define GROUP_FIRST_OF_TRIAL (GROUPING_COUNT + 1)

struct summary {
	uint64_t totals[FIGURE_COUNT];
	uint64_t leftover_jobs;
	/* The times of the earliest and latest records, if there are any. */
	int64_t first_ms;
	int64_t last_ms;
	const struct selection *selection;
	struct job_counter jobs;
	struct json_object *open_drains; /* an array */
	/* The set of nodes that have had a kill of FIGURE_SITE_KILLS. */
	struct json_object *site_kill_nodes;
	struct tally tallies[GROUPING_COUNT];
	struct leftover_sums leftovers;
	struct trial trial;
	struct exits exits;
	struct exit_advice advice;
};

struct summary *summary_create(const struct selection *selection)
{
	struct summary *summary = must(calloc(1, sizeof(*summary)));

	summary->selection = selection;
	summary->open_drains = must(json_object_new_array());
	summary->site_kill_nodes = must(json_object_new_object());
	summary->first_ms = INT64_MAX;
	summary->last_ms = INT64_MIN;
	return summary;
}

void summary_destroy(struct summary *summary)
{
	if (!summary)
		return;
	exits_clear(&summary->exits);
	for (enum grouping by = 0; by < GROUPING_COUNT; by++)
		free(summary->tallies[by].rows);
	json_object_put(summary->open_drains);
	json_object_put(summary->site_kill_nodes);
	free(summary);
}

/* What one record or one drain adds to its row in each table. */
struct entry {
	uint64_t job_id;
	uint64_t figures[FIGURE_COUNT];
};

/* Add to the row of this name, if there is a name. A job counts once a row. */
static void add_to_table(struct summary *summary, enum grouping by,
			 const char *name, struct entry entry)
{
	char clean[RECORD_NAME_SIZE];
	bool is_new_job = false;

	scrub(clean, sizeof(clean), name, strlen(name));
	if (!*clean)
		return;
	if (entry.job_id)
		is_new_job = job_counter_add(&summary->jobs, by, clean,
					     entry.job_id);
	entry.figures[FIGURE_JOBS] = is_new_job ? 1 : 0;
	tally_add(&summary->tallies[by], clean, entry.figures);
}

/*
 * Where a step waited, as in "fuse_flush (fuse)". A process that is running has
 * no wchan, but may still have a cause.
 */
static struct text wait_point_of(const struct record *record)
{
	const char *wchan = field_text(record->json, "wchan");
	struct text text = { 0 };

	text_add(&text, "%s", *wchan ? wchan : "unknown");
	if (!record_says(record, "cause", "unknown"))
		field_add_to(&text, record->json, "cause", " (", ")");
	return text;
}

static struct entry entry_of(const struct record *record)
{
	const bool is_site_limit = record_says(record, "limit", "node") ||
				   record_says(record, "limit", "above");
	struct entry entry = { .job_id = record->job_id };

	entry.figures[FIGURE_RECORDS] = 1;
	entry.figures[FIGURE_KILLS] = record->kills;
	entry.figures[FIGURE_SITE_KILLS] = is_site_limit ? record->kills : 0;
	entry.figures[FIGURE_SLOW_EXITS] = record_is(record, "slow_exit");
	entry.figures[FIGURE_UNKILLABLE] = record_is(record, "unkillable");
	if (entry.figures[FIGURE_SLOW_EXITS] ||
	    entry.figures[FIGURE_UNKILLABLE])
		entry.figures[FIGURE_LONGEST_MS] =
			(uint64_t)record->duration_ms;
	return entry;
}

static void add_to_tables(struct summary *summary, const struct record *record,
			  struct entry entry)
{
	const struct job_id whole = { .form = JOB_PLAIN,
				      .number = record->id.number };
	char name[RECORD_NAME_SIZE];

	add_to_table(summary, BY_KIND, record->kind, entry);
	add_to_table(summary, BY_USER, record->user, entry);
	add_to_table(summary, BY_NODE, record->node, entry);
	record_text(record->json, "account", name, sizeof(name));
	add_to_table(summary, BY_ACCOUNT, name, entry);
	record_text(record->json, "partition", name, sizeof(name));
	add_to_table(summary, BY_PARTITION, name, entry);
	if (record->id.form != JOB_PLAIN)
		add_to_table(summary,
			     record->id.form == JOB_ARRAY_TASK ? BY_ARRAY_JOB :
								 BY_HET_JOB,
			     job_id_word(&whole).str, entry);
	if (entry.figures[FIGURE_SLOW_EXITS] ||
	    entry.figures[FIGURE_UNKILLABLE])
		add_to_table(summary, BY_WAIT_POINT, wait_point_of(record).str,
			     entry);
}

/* Add one to a total, unless the job has been counted under this name. */
static void count_job_once(struct summary *summary, const char *name,
			   uint64_t job_id, uint64_t *total)
{
	if (job_counter_add(&summary->jobs, GROUP_TOTALS, name, job_id))
		(*total)++;
}

void summary_add_record(const struct record *record, void *data)
{
	const struct entry entry = entry_of(record);
	struct summary *summary = data;

	summary->first_ms = MIN(summary->first_ms, record->time_ms);
	summary->last_ms = MAX(summary->last_ms, record->time_ms);
	for (enum figure i = FIGURE_RECORDS; i <= FIGURE_SITE_KILLS; i++)
		summary->totals[i] += entry.figures[i];
	if (record->job_id)
		count_job_once(summary, "", record->job_id,
			       &summary->totals[FIGURE_JOBS]);
	if (record_is(record, "leftover"))
		count_job_once(summary, record->kind, record->job_id,
			       &summary->leftover_jobs);
	if (entry.figures[FIGURE_SITE_KILLS] && *record->node)
		hostlist_add(summary->site_kill_nodes, record->node);
	add_to_tables(summary, record, entry);
	leftover_sums_add(&summary->leftovers, record);
	trial_add(&summary->trial, record, &summary->jobs,
		  GROUP_FIRST_OF_TRIAL);
	exits_add(&summary->exits, record);
}

void summary_add_drain(struct json_object *drain, void *data)
{
	const struct entry entry = { field_number(drain, "job"),
				     { [FIGURE_DRAINS] = 1 } };
	struct summary *summary = data;
	char user[RECORD_NAME_SIZE];

	if (!drain_is_selected(drain, summary->selection))
		return;
	summary->totals[FIGURE_DRAINS]++;
	add_to_table(summary, BY_NODE, field_text(drain, "node"), entry);
	record_user(drain, user, sizeof(user));
	add_to_table(summary, BY_USER, user, entry);
	add_to_table(summary, BY_DRAIN_CAUSE, drain_cause(drain).str, entry);
	if (drain_is_open(drain))
		array_append(summary->open_drains,
			     json_object_get(drain_add_dates(drain)));
}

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

static struct json_object *summary_to_json(const struct summary *summary,
					   const struct reader *reader)
{
	scoped_free char *nodes = hostlist_format(summary->site_kill_nodes);
	struct json_object *document = output_document();
	const uint64_t *totals = summary->totals;

	field_set_number(document, "files", reader->files);
	field_set_number(document, "records", totals[FIGURE_RECORDS]);
	field_set_number(document, "skipped_lines", reader->skipped);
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

struct json_object *summary_finish(struct summary *summary,
				   const struct reader *reader, size_t top)
{
	struct json_object *answer;

	for (enum grouping by = 0; by < GROUPING_COUNT; by++)
		tally_trim(&summary->tallies[by], top);
	exits_advise(&summary->exits, &summary->advice);
	answer = summary_to_json(summary, reader);
	field_set(answer, "trial", trial_finish(&summary->trial, top));
	return answer;
}
