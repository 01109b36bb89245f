/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cgroup2x report: incidents by kind, owner, place and wait point. The code in
 * summary/ counts them and builds the answer as JSON. This file prints the text
 * from that answer.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/args/hostlist.h"
#include "cli/args/parse_time.h"
#include "cli/commands.h"
#include "cli/drain/drain_finder.h"
#include "cli/log/sources.h"
#include "cli/print/output.h"
#include "cli/print/table.h"
#include "cli/summary/exits.h"
#include "cli/summary/summary.h"
#include "cli/summary/trial.h"
#include "cli/util/must.h"

#define FULL_BAR "########################################"

static struct word count_of(struct json_object *object, const char *key,
			    const char *one, const char *many)
{
	return count_word(field_number(object, key), one, many);
}

/* Print a line such as "3 jobs would have ...: bob (2), others (1)." */
static void print_trial_outcome(struct json_object *outcome)
{
	uint64_t others = field_number(outcome, "jobs");
	struct text users = { 0 };
	struct json_object *user;

	/* Stop while there is room, so that no name is cut in the middle. */
	for (size_t i = 0; users.length < TEXT_SIZE / 2 &&
			   (user = field_item(outcome, "users", i));
	     i++) {
		text_add(&users, "%s%s (%s)", i ? ", " : "",
			 field_text(user, "name"), field_text(user, "jobs"));
		others -= field_number(user, "jobs");
	}
	if (others)
		text_add(&users, ", others (%" PRIu64 ")", others);
	output_line("  %s would have %s: %s.",
		    count_of(outcome, "jobs", "job", "jobs").str,
		    trial_words(outcome), users.str);
}

static void print_verdict(struct json_object *answer)
{
	struct json_object *outcome;

	if (!field_item(answer, "trial", 0))
		return;
	output_line("The verdict on the trial. With Enforce=yes:");
	for (size_t i = 0; (outcome = field_item(answer, "trial", i)); i++)
		print_trial_outcome(outcome);
	putchar('\n');
}

static void print_open_drains(struct json_object *answer)
{
	scoped_json struct json_object *nodes = must(json_object_new_object());
	scoped_free char *list = NULL;
	struct json_object *drain;

	for (size_t i = 0; (drain = field_item(answer, "open_drains", i)); i++)
		hostlist_add(nodes, field_text(drain, "node"));
	list = hostlist_format(nodes);
	output_coloured(
		COLOUR_WARNING,
		"%s a drain with no end on record: %s. See cgroup2x drains.",
		count_word((uint64_t)json_object_object_length(nodes),
			   "node has", "nodes have")
			.str,
		list);
	putchar('\n');
}

static void print_attention(struct json_object *answer)
{
	print_verdict(answer);
	if (field_item(answer, "open_drains", 0))
		print_open_drains(answer);
	if (!field_number(answer, "site_kills"))
		return;
	output_coloured(
		COLOUR_WARNING,
		"%s the site's to mend, at a node's limit or one above "
		"the job: %s",
		count_of(answer, "site_kills", "OOM kill is", "OOM kills are")
			.str,
		field_text(answer, "site_kill_nodes"));
	putchar('\n');
}

static struct word date_of(struct json_object *answer, const char *key)
{
	int64_t time_ms = 0;

	parse_date(field_text(answer, key), &time_ms);
	return local_time_word(time_ms);
}

static void print_totals(struct json_object *answer)
{
	struct text line = { 0 };

	text_add(&line, "%s in %s",
		 count_of(answer, "records", "record", "records").str,
		 count_of(answer, "files", "file", "files").str);
	if (field_number(answer, "records"))
		text_add(&line, ", of %s, from %s to %s",
			 count_of(answer, "jobs", "job", "jobs").str,
			 date_of(answer, "first").str,
			 date_of(answer, "last").str);
	if (field_number(answer, "skipped_lines"))
		text_add(
			&line, "; %s skipped",
			count_of(answer, "skipped_lines", "line", "lines").str);
	output_line("%s.", line.str);
	if (!field_flag(answer, "jobs_exact"))
		output_line("With so many jobs, one whose records are far "
			    "apart may count twice.");
}

/*
 * A figure as a table shows it. In JSON, "oom_kills" includes "site_kills". A
 * table has the columns JOB_OOMS and NODE_OOMS, so here they are subtracted.
 */
static uint64_t figure_of(struct json_object *row, enum figure figure)
{
	const uint64_t value = field_number(row, figure_key(figure));
	uint64_t site_kills;

	if (figure != FIGURE_KILLS)
		return value;
	site_kills = field_number(row, figure_key(FIGURE_SITE_KILLS));
	return growth(site_kills, value);
}

/*
 * The row at index, or NULL past the last. The named rows are followed by one
 * for all other names, if that row has counted anything.
 */
static struct json_object *row_at(struct json_object *tally, size_t index)
{
	struct json_object *others = json_object_object_get(tally, "others");
	struct json_object *row = field_item(tally, "rows", index);
	const bool follows_last_row =
		index > 0 && field_item(tally, "rows", index - 1);
	const bool has_others = figure_of(others, FIGURE_RECORDS) ||
				figure_of(others, FIGURE_DRAINS);

	if (row)
		return row;
	return follows_last_row && has_others ? others : NULL;
}

/* Whether a table shows a figure. A column of zeros is left out. */
static bool has_column(struct json_object *tally, enum grouping by,
		       enum figure figure)
{
	struct json_object *row;

	/*
	 * Only the table of kinds shows RECORDS. It shows no later figure,
	 * since a column such as SLOW_EXITS would only repeat one of its rows.
	 */
	if (by == BY_KIND ? figure > FIGURE_RECORDS : figure == FIGURE_RECORDS)
		return false;
	for (size_t i = 0; (row = row_at(tally, i)); i++)
		if (figure_of(row, figure))
			return true;
	return false;
}

static void add_figure(struct table *table, enum figure figure, uint64_t value)
{
	if (figure != FIGURE_LONGEST_MS)
		table_add_count(table, value);
	else
		table_add(table, "%s",
			  value ? span_word((int64_t)value).str : "");
}

static const char *name_of(struct json_object *row, enum grouping by)
{
	static const char *const kinds[][2] = {
		{ "oom_kill", "OOM kill" },
		{ "storm", "repeated OOM kills" },
		{ "storm_holds", "retries were slowed" },
		{ "thrash", "thrashing or throttled" },
		{ "pids_limit", "too many processes" },
		{ "sigkill", "SIGKILL from outside Slurm" },
		{ "memory_signal", "memory signal" },
		{ "leftover", "a job left things behind" },
		{ "slow_exit", "slow exit after SIGKILL" },
		{ "unkillable", "stuck past the timeout" },
		{ "drain", "drain reason written" },
		{ "still_drained", "reminder of a drain" },
		{ "resume", "node resumed" },
		{ "resume_due", "node could be resumed" },
		{ "sweep", "clean-up by the janitor" },
	};
	const char *name = field_text(row, "name");

	for (size_t i = 0; by == BY_KIND && i < COUNT_OF(kinds); i++)
		if (!strcmp(kinds[i][0], name))
			return kinds[i][1];
	return *name ? name : "(others)";
}

static void print_tally(struct json_object *tally, enum grouping by)
{
	static const char *const names[GROUPING_COUNT] = {
		"KIND",	   "USER", "ACCOUNT",	 "PARTITION",	"ARRAY_JOB",
		"HET_JOB", "NODE", "WAIT_POINT", "DRAINED_FOR",
	};
	static const char *const columns[FIGURE_COUNT] = {
		"JOBS",	      "RECORDS", "JOB_OOMS", "NODE_OOMS",
		"SLOW_EXITS", "STUCK",	 "DRAINS",   "SLOWEST_EXIT",
	};
	struct text headings = { 0 };
	struct text layout = { 0 };
	bool is_shown[FIGURE_COUNT];
	struct json_object *row;
	struct table table;

	text_add(&headings, "%s", names[by]);
	text_add(&layout, "l");
	for (enum figure i = 0; i < FIGURE_COUNT; i++) {
		is_shown[i] = has_column(tally, by, i);
		if (is_shown[i]) {
			text_add(&headings, " %s", columns[i]);
			text_add(&layout, "r");
		}
	}
	putchar('\n');
	table_start(&table, layout.str, headings.str);
	for (size_t at = 0; (row = row_at(tally, at)); at++) {
		table_add(&table, "%s", name_of(row, by));
		for (enum figure i = 0; i < FIGURE_COUNT; i++)
			if (is_shown[i])
				add_figure(&table, i, figure_of(row, i));
	}
	table_finish(&table);
	if (!field_flag(tally, "exact"))
		output_line("With over %zu names, part of a row may have been "
			    "counted among the others.",
			    TALLY_ROWS);
}

static void print_leftovers(struct json_object *left)
{
	if (!field_number(left, "jobs"))
		return;
	putchar('\n');
	output_line("%s left behind %s of shared memory, %s and %s.",
		    count_of(left, "jobs", "job", "jobs").str,
		    size_word(field_number(left, "shmem_bytes")).str,
		    count_of(left, "mounts", "dead mount", "dead mounts").str,
		    count_of(left, "processes", "process", "processes").str);
}

static uint64_t bucket_steps(struct json_object *exits, size_t bucket)
{
	return field_number(field_item(exits, "histogram", bucket), "steps");
}

static void print_histogram(struct json_object *exits)
{
	const uint64_t width = sizeof(FULL_BAR) - 1;
	uint64_t most = 1;
	struct table table;
	size_t end = 0;

	for (size_t i = 0; i < EXIT_BUCKETS; i++) {
		most = MAX(most, bucket_steps(exits, i));
		end = bucket_steps(exits, i) ? i + 1 : end;
	}
	if (!end)
		return;
	putchar('\n');
	table_start(&table, "lrl", "EXIT_TOOK STEPS SHARE");
	for (size_t i = 0; i < end; i++) {
		struct word from = span_word(exits_bucket_ms(i));
		uint64_t bar =
			(bucket_steps(exits, i) * width + most - 1) / most;

		if (i + 1 < EXIT_BUCKETS)
			table_add(&table, "%s to %s", from.str,
				  span_word(exits_bucket_ms(i + 1)).str);
		else
			table_add(&table, "%s or more", from.str);
		table_add_count(&table, bucket_steps(exits, i));
		table_add(&table, "%.*s", (int)bar, FULL_BAR);
	}
	table_finish(&table);
}

static void print_advice(struct json_object *answer)
{
	struct json_object *overdue = json_object_object_get(answer, "overdue");
	struct json_object *choice;

	if (!field_number(overdue, "steps") && !field_number(answer, "drains"))
		return;
	putchar('\n');
	output_line("%s outlasted UnkillableStepTimeout, with %s on record.",
		    count_of(overdue, "steps", "step", "steps").str,
		    count_of(answer, "drains", "drain", "drains").str);
	for (size_t i = 0; (choice = field_item(overdue, "enough", i)); i++)
		output_line("UnkillableStepTimeout=%s would have been enough "
			    "for %s of them.",
			    field_text(choice, "timeout_s"),
			    field_text(choice, "steps"));
	if (field_number(overdue, "in_outages"))
		output_line("%s up to %s in an outage, long past the timeout. "
			    "Mend the cause; a longer timeout would only delay "
			    "the drain.",
			    count_of(overdue, "in_outages", "step waited",
				     "steps waited")
				    .str,
			    span_word((int64_t)field_number(
					      overdue, "longest_outage_ms"))
				    .str);
	if (field_number(overdue, "beyond_any_timeout"))
		output_line("%s longer than any timeout that Slurm allows.",
			    count_of(overdue, "beyond_any_timeout", "step took",
				     "steps took")
				    .str);
	if (field_number(overdue, "without_exit"))
		output_line("%s no exit on record, so no timeout is known to "
			    "be enough.",
			    count_of(overdue, "without_exit", "step has",
				     "steps have")
				    .str);
}

static void print_text(struct json_object *answer)
{
	print_attention(answer);
	print_totals(answer);
	for (enum grouping by = 0; by < GROUPING_COUNT; by++) {
		struct json_object *tally =
			json_object_object_get(answer, grouping_key(by));

		if (row_at(tally, 0))
			print_tally(tally, by);
	}
	print_leftovers(json_object_object_get(answer, "leftovers"));
	print_histogram(json_object_object_get(answer, "slow_exits"));
	print_advice(answer);
}

enum outcome report_run(const struct options *options)
{
	struct summary *summary = summary_create(&options->selection);
	struct drain_finder finder = { .visit = summary_add_drain,
				       .data = summary };
	struct reader reader = { .visit = summary_add_record,
				 .data = summary,
				 .visit_history = drain_finder_add,
				 .history_data = &finder };
	const int rc = sources_read(&reader, options, options->operands);

	if (rc >= 0 || reader.records) {
		struct json_object *answer;

		drain_finder_finish(&finder);
		answer = summary_finish(summary, &reader, options->top);
		if (options->json) {
			output_json(answer);
		} else {
			print_text(answer);
			json_object_put(answer);
		}
	}
	summary_destroy(summary);
	return rc < 0 ? OUTCOME_TROUBLE : OUTCOME_FINE;
}
