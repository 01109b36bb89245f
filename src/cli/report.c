/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cgroup2x report: incidents by kind, owner, place and wait point. */
#include <string.h>

#include "cli/commands.h"
#include "cli/log/sources.h"
#include "cli/output.h"
#include "cli/summary.h"
#include "cli/drain_words.h"
#include "cli/log/hostlist.h"

/* What one record, or one drain, adds to each table that has a name for it. */
struct entry {
	uint64_t job_id;
	uint64_t figures[FIGURE_COUNT];
};

static void add(struct summary *summary, enum grouping by, const char *name,
		struct entry entry)
{
	char clean[RECORD_NAME_SIZE];

	scrub(clean, sizeof(clean), name, strlen(name));
	if (!*clean)
		return;
	entry.figures[FIGURE_JOBS] =
		entry.job_id &&
		job_counter_add(&summary->jobs, by, clean, entry.job_id);
	tally_add(&summary->tallies[by], clean, entry.figures);
}

/* "fuse_flush (fuse)". A process that is running has a cause but no wchan. */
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
	const bool is_sites = record_says(record, "limit", "node") ||
			      record_says(record, "limit", "above");
	struct entry entry = { .job_id = record->job_id };

	entry.figures[FIGURE_RECORDS] = 1;
	entry.figures[FIGURE_KILLS] = record->kills;
	entry.figures[FIGURE_SITE_KILLS] = is_sites ? record->kills : 0;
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

	add(summary, BY_KIND, record->kind, entry);
	add(summary, BY_USER, record->user, entry);
	add(summary, BY_NODE, record->node, entry);
	record_text(record->json, "account", name, sizeof(name));
	add(summary, BY_ACCOUNT, name, entry);
	record_text(record->json, "partition", name, sizeof(name));
	add(summary, BY_PARTITION, name, entry);
	if (record->id.form != JOB_PLAIN)
		add(summary,
		    record->id.form == JOB_ARRAY_TASK ? BY_ARRAY_JOB :
							BY_HET_JOB,
		    job_id_word(&whole).str, entry);
	if (entry.figures[FIGURE_SLOW_EXITS] ||
	    entry.figures[FIGURE_UNKILLABLE])
		add(summary, BY_WAIT_POINT, wait_point_of(record).str, entry);
}

static void count_record(const struct record *record, void *data)
{
	const struct entry entry = entry_of(record);
	struct summary *summary = data;

	summary->first_ms = MIN(summary->first_ms, record->time_ms);
	summary->last_ms = MAX(summary->last_ms, record->time_ms);
	for (enum figure i = FIGURE_RECORDS; i <= FIGURE_SITE_KILLS; i++)
		summary->totals[i] += entry.figures[i];
	summary->totals[FIGURE_JOBS] +=
		record->job_id &&
		job_counter_add(&summary->jobs, GROUPING_COUNT, "",
				record->job_id);
	if (record_is(record, "leftover"))
		summary->leftover_jobs +=
			job_counter_add(&summary->jobs, GROUPING_COUNT,
					record->kind, record->job_id);
	if (entry.figures[FIGURE_SITE_KILLS] && *record->node)
		hostlist_add(summary->site_kill_nodes, record->node);
	add_to_tables(summary, record, entry);
	leftover_sums_add(&summary->leftovers, record);
	trial_add(&summary->trial, record, &summary->jobs, GROUPING_COUNT + 1);
	exits_add(&summary->exits, record);
}

static void count_drain(struct json_object *drain, void *data)
{
	const struct entry entry = { field_number(drain, "job"),
				     { [FIGURE_DRAINS] = 1 } };
	struct summary *summary = data;

	if (!drain_is_selected(drain, summary->selection))
		return;
	summary->totals[FIGURE_DRAINS]++;
	add(summary, BY_NODE, field_text(drain, "node"), entry);
	add(summary, BY_USER, field_text(drain, "user"), entry);
	add(summary, BY_DRAIN_CAUSE, drain_cause(drain).str, entry);
	if (drain_is_open(drain))
		array_append(summary->open_drains,
			     json_object_get(drain_add_dates(drain)));
}

static void print(struct summary *summary, const struct options *options)
{
	struct json_object *answer;

	for (enum grouping by = 0; by < GROUPING_COUNT; by++)
		tally_trim(&summary->tallies[by], options->top);
	exits_advise(&summary->exits, &summary->advice);
	answer = summary_to_json(summary);
	field_set(answer, "trial", trial_finish(&summary->trial, options->top));
	output_answer(answer, options->json ? NULL : summary_print);
}

enum outcome report_run(const struct options *options)
{
	scoped_free struct summary *summary = must(calloc(1, sizeof(*summary)));
	scoped_json struct json_object *open_drains =
		must(json_object_new_array());
	scoped_json struct json_object *nodes = must(json_object_new_object());
	struct drain_finder finder = { .visit = count_drain, .data = summary };
	struct reader reader = { .visit = count_record,
				 .data = summary,
				 .drains = &finder };
	int rc;

	summary->selection = &options->selection;
	summary->open_drains = open_drains;
	summary->site_kill_nodes = nodes;
	summary->first_ms = INT64_MAX;
	summary->last_ms = INT64_MIN;
	rc = sources_read(&reader, options, options->operands);
	if (rc < 0 && !reader.records)
		return OUTCOME_TROUBLE;
	drain_finder_finish(&finder);
	summary->files = reader.files;
	summary->skipped = reader.skipped;
	print(summary, options);
	exits_clear(&summary->exits);
	for (enum grouping by = 0; by < GROUPING_COUNT; by++)
		free(summary->tallies[by].rows);
	return rc < 0 ? OUTCOME_TROUBLE : OUTCOME_FINE;
}
