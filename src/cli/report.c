/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cgroup2x report: incidents by kind, owner, place and wait point. */
#include <string.h>

#include "cli/commands.h"
#include "cli/log/sources.h"
#include "cli/output.h"
#include "cli/summary.h"

/* "fuse_flush (fuse)". A process that is running has a cause but no wchan. */
static void add_wait_point(struct tally *tally, const struct record *record)
{
	char name[RECORD_NAME_SIZE];
	char wchan[RECORD_NAME_SIZE];
	char cause[RECORD_NAME_SIZE];
	struct text text = { 0 };

	record_text(record->json, "wchan", wchan, sizeof(wchan));
	record_text(record->json, "cause", cause, sizeof(cause));
	text_add(&text, "%s", *wchan ? wchan : "unknown");
	if (*cause && strcmp(cause, "unknown") != 0)
		text_add(&text, " (%s)", cause);
	scrub(name, sizeof(name), text.str, text.length);
	tally_add(tally, name, record);
}

static void add_by_field(struct tally *tally, const struct record *record,
			 const char *key)
{
	char name[RECORD_NAME_SIZE];

	record_text(record->json, key, name, sizeof(name));
	if (*name)
		tally_add(tally, name, record);
}

static void add_by_whole_job(struct tally *tally, const struct record *record,
			     enum job_form form)
{
	struct job_id whole = { .form = JOB_PLAIN,
				.number = record->id.number };

	if (record->id.form == form)
		tally_add(tally, job_id_word(&whole).str, record);
}

static void count(const struct record *record, void *data)
{
	struct summary *summary = data;
	struct tally *tallies = summary->tallies;

	summary->first_ms = MIN(summary->first_ms, record->time_ms);
	summary->last_ms = MAX(summary->last_ms, record->time_ms);
	summary->records++;
	summary->kills += record->kills;
	if (record_is(record, "drain") && !record_flag(record->json, "foreign"))
		summary->drains++;
	tally_add(&tallies[BY_KIND], record->kind, record);
	if (*record->user)
		tally_add(&tallies[BY_USER], record->user, record);
	add_by_field(&tallies[BY_ACCOUNT], record, "account");
	add_by_field(&tallies[BY_PARTITION], record, "partition");
	add_by_whole_job(&tallies[BY_ARRAY_JOB], record, JOB_ARRAY_TASK);
	add_by_whole_job(&tallies[BY_HET_JOB], record, JOB_HET_COMPONENT);
	if (*record->node)
		tally_add(&tallies[BY_NODE], record->node, record);
	if (record_is(record, "slow_exit") || record_is(record, "unkillable"))
		add_wait_point(&tallies[BY_WAIT_POINT], record);
	leftover_sums_add(&summary->leftovers, record);
	exits_add(&summary->exits, record);
}

enum outcome report_run(const struct options *options)
{
	scoped_free struct summary *summary = must(calloc(1, sizeof(*summary)));
	struct reader reader = { .visit = count, .data = summary };
	int rc;

	summary->first_ms = INT64_MAX;
	summary->last_ms = INT64_MIN;
	rc = sources_read(&reader, options, options->operands);
	if (rc < 0 && !reader.records)
		return OUTCOME_TROUBLE;
	summary->files = reader.files;
	summary->skipped = reader.skipped;
	for (enum grouping by = 0; by < GROUPING_COUNT; by++)
		tally_trim(&summary->tallies[by], options->top);
	leftover_sums_finish(&summary->leftovers);
	exits_advise(&summary->exits, &summary->advice);
	exits_clear(&summary->exits);
	if (options->json)
		summary_print_json(summary);
	else
		summary_print_text(summary);
	return rc < 0 ? OUTCOME_TROUBLE : OUTCOME_FINE;
}
