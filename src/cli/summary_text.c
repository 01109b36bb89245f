/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report, for people. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/output.h"
#include "cli/summary.h"
#include "cli/table.h"

#define FULL_BAR "########################################"

static void add_row(struct table *table, const char *name,
		    const struct tally_row *row)
{
	table_add(table, "%s", name);
	table_add_count(table, row->records);
	table_add_count(table, row->kills);
	table_add_count(table, row->slow_exits);
	table_add_count(table, row->unkillable);
	table_add(table, "%s",
		  row->longest_ms ? span_word(row->longest_ms).str : "-");
}

static void print_tally(const struct tally *tally, const char *heading)
{
	struct text headings = { 0 };
	struct table table;

	if (!tally->count)
		return;
	text_add(&headings,
		 "%s RECORDS OOM_KILLS SLOW_EXITS UNKILLABLE LONGEST", heading);
	putchar('\n');
	table_start(&table, "lrrrrr", headings.str);
	for (size_t i = 0; i < tally->count; i++)
		add_row(&table, tally->rows[i].name, &tally->rows[i]);
	if (tally->rest.records)
		add_row(&table, "(others)", &tally->rest);
	table_finish(&table);
	if (tally->overflowed)
		output_line("With over %zu names, part of a row may have been "
			    "counted among the others.",
			    TALLY_ROWS);
}

static void print_leftovers(const struct leftover_sums *leftovers)
{
	putchar('\n');
	output_line(
		"%s left behind %s of shared memory, %s and %s.",
		count_word(leftovers->jobs, "job", "jobs").str,
		size_word(leftovers->shmem_bytes).str,
		count_word(leftovers->mounts, "dead mount", "dead mounts").str,
		count_word(leftovers->processes, "process", "processes").str);
}

static void print_histogram(const struct exits *exits)
{
	const uint64_t width = sizeof(FULL_BAR) - 1;
	uint64_t most = 1;
	struct table table;
	size_t end = 0;

	for (size_t i = 0; i < EXIT_BUCKETS; i++) {
		most = MAX(most, exits->buckets[i]);
		end = exits->buckets[i] ? i + 1 : end;
	}
	putchar('\n');
	table_start(&table, "lrl", "EXIT_TOOK STEPS SHARE");
	for (size_t i = 0; i < end; i++) {
		struct word from = span_word(exits_bucket_ms(i));
		uint64_t bar = (exits->buckets[i] * width + most - 1) / most;

		if (i + 1 < EXIT_BUCKETS)
			table_add(&table, "%s to %s", from.str,
				  span_word(exits_bucket_ms(i + 1)).str);
		else
			table_add(&table, "%s or more", from.str);
		table_add_count(&table, exits->buckets[i]);
		table_add(&table, "%.*s", (int)bar, FULL_BAR);
	}
	table_finish(&table);
}

static void print_advice(const struct summary *summary)
{
	const struct exit_advice *advice = &summary->advice;

	putchar('\n');
	output_line("%s outlasted UnkillableStepTimeout, with %s on record.",
		    count_word(advice->overdue, "step", "steps").str,
		    count_word(summary->drains, "drain", "drains").str);
	for (size_t i = 0; i < advice->count; i++)
		output_line("UnkillableStepTimeout=%" PRIu64
			    " would have been enough for %" PRIu64 " of them.",
			    advice->choices[i].timeout_s,
			    advice->choices[i].steps);
	if (advice->outages)
		output_line(
			"%s up to %s in an outage, as of a file system. Mend "
			"the "
			"cause under WAIT_POINT; a longer timeout would only "
			"delay the drain.",
			count_word(advice->outages, "step waited",
				   "steps waited")
				.str,
			span_word(advice->longest_outage_ms).str);
	if (advice->hopeless)
		output_line(
			"%s longer than any timeout that Slurm allows.",
			count_word(advice->hopeless, "step took", "steps took")
				.str);
	if (advice->unfinished)
		output_line(
			"%s no exit on record, so no timeout is known to "
			"be enough.",
			count_word(advice->unfinished, "step has", "steps have")
				.str);
}

void summary_print_text(const struct summary *summary)
{
	static const char *const headings[GROUPING_COUNT] = {
		"KIND",	     "USER",	"ACCOUNT", "PARTITION",
		"ARRAY_JOB", "HET_JOB", "NODE",	   "WAIT_POINT"
	};
	struct text line = { 0 };

	text_add(&line, "%s in %s",
		 count_word(summary->records, "record", "records").str,
		 count_word(summary->files, "file", "files").str);
	if (summary->records)
		text_add(&line, ", from %s to %s",
			 local_time_word(summary->first_ms).str,
			 local_time_word(summary->last_ms).str);
	if (summary->skipped)
		text_add(&line, "; %s skipped",
			 count_word(summary->skipped, "line", "lines").str);
	output_line("%s.", line.str);
	for (enum grouping by = 0; by < GROUPING_COUNT; by++)
		print_tally(&summary->tallies[by], headings[by]);
	if (summary->leftovers.jobs)
		print_leftovers(&summary->leftovers);
	if (summary->exits.count)
		print_histogram(&summary->exits);
	if (summary->advice.overdue || summary->drains)
		print_advice(summary);
}
