/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cgroup2x drains: which nodes drained, why, and whether they are back. The
 * answer can be long, so it is printed as it comes out of its sorters.
 */
#include <inttypes.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/drain_words.h"
#include "cli/log/hostlist.h"
#include "cli/log/incidents.h"
#include "cli/log/sources.h"

#define TIME_LINE_WIDTH 32
/* A table is as wide as its rows, so it starts again after so many. */
#define TABLE_ROWS 1000

struct answer {
	const struct selection *selection;
	struct incident_finder finder;
	struct sorter open; /* these three by start */
	struct sorter ended;
	struct sorter incidents;
	struct json_object *open_nodes;
	bool has_open;
	uint64_t count;
	int64_t first_ms;
	int64_t last_ms;
};

static void add_by_start(struct sorter *sorter, struct json_object *object)
{
	struct text key = { 0 };

	sorter_key_add_time(&key, (int64_t)field_number(object, "start_ms"));
	sorter_add(sorter, key.str, object);
}

static void take_drain(struct json_object *drain, void *data)
{
	const int64_t start_ms = (int64_t)field_number(drain, "start_ms");
	struct answer *answer = data;

	if (!drain_is_selected(drain, answer->selection))
		return;
	answer->count++;
	answer->has_open |= drain_is_open(drain);
	answer->first_ms = MIN(answer->first_ms, start_ms);
	answer->last_ms = MAX(answer->last_ms, drain_last_ms(drain));
	if (drain_is_open(drain))
		hostlist_add(answer->open_nodes, field_text(drain, "node"));
	incident_finder_add(&answer->finder, drain);
	add_by_start(drain_is_open(drain) ? &answer->open : &answer->ended,
		     json_object_get(drain_add_dates(drain)));
}

static void take_incident(struct json_object *incident, void *answer)
{
	add_by_start(&((struct answer *)answer)->incidents, incident);
}

static void print_items(struct sorter *sorter, const char **separator)
{
	struct json_object *item;

	for (; (item = sorter_next(sorter)); *separator = ",") {
		printf("%s\n    %s", *separator,
		       must_format(item, JSON_C_TO_STRING_SPACED));
		json_object_put(item);
	}
}

static void print_json(struct answer *answer, const struct reader *reader)
{
	scoped_json struct json_object *head = output_document();
	scoped_free char *open_nodes = hostlist_format(answer->open_nodes);
	struct json_object_iter at;
	const char *separator = "";

	field_set_number(head, "skipped_lines", reader->skipped);
	field_set_text(head, "open_nodes", open_nodes);
	puts("{");
	json_object_object_foreachC (head, at)
		printf("  \"%s\": %s,\n", at.key, must_format(at.val, 0));
	printf("  \"drains\": [");
	print_items(&answer->open, &separator);
	print_items(&answer->ended, &separator);
	printf("\n  ],\n  \"incidents\": [");
	separator = "";
	print_items(&answer->incidents, &separator);
	puts("\n  ]\n}");
}

static void print_drains(struct sorter *sorter)
{
	struct json_object *drain = sorter_next(sorter);

	while (drain) {
		struct table table;

		drain_table_start(&table);
		for (size_t i = 0; drain && i < TABLE_ROWS; i++) {
			drain_table_add(&table, drain);
			json_object_put(drain);
			drain = sorter_next(sorter);
		}
		putchar('\n');
		table_finish(&table);
	}
}

static int column_of(const struct answer *answer, struct json_object *incident,
		     const char *key)
{
	const int64_t time_ms = (int64_t)field_number(incident, key);

	return (int)((time_ms - answer->first_ms) * (TIME_LINE_WIDTH - 1) /
		     MAX(answer->last_ms - answer->first_ms, 1));
}

static void print_bar(const struct answer *answer, struct json_object *incident)
{
	const int from = column_of(answer, incident, "start_ms");
	const int to = column_of(answer, incident, "end_ms");
	const char rest = field_number(incident, "open_count") ? '>' : '.';

	putchar('|');
	for (int i = 0; i < TIME_LINE_WIDTH; i++)
		putchar(i < from ? '.' : i <= to ? '#' : rest);
	printf("| ");
}

/* "2026-03-02 02:00 to 02:07", with the second day only if it is another. */
static void print_period(int64_t from_ms, int64_t to_ms)
{
	const struct word from = local_time_word(from_ms);
	const struct word to = local_time_word(to_ms);
	const int day = (int)strcspn(from.str, "T");

	printf("%.*s %.5s to ", day, from.str, from.str + day + 1);
	if (strncmp(from.str, to.str, (size_t)day) != 0)
		printf("%.*s ", day, to.str);
	printf("%.5s", to.str + day + 1);
}

/* Its text has been scrubbed, and a node list may be too long for a line of
 * ours. */
static void print_incident(const struct answer *answer,
			   struct json_object *incident)
{
	const uint64_t open = field_number(incident, "open_count");

	print_bar(answer, incident);
	print_period((int64_t)field_number(incident, "start_ms"),
		     (int64_t)field_number(incident, "end_ms"));
	printf(", %s (%s), %s",
	       count_word(field_number(incident, "node_count"), "node", "nodes")
		       .str,
	       field_text(incident, "nodes"), drain_cause(incident).str);
	if (open)
		printf("; %s no end on record",
		       count_word(open, "has", "have").str);
	putchar('\n');
}

static void print_text(struct answer *answer)
{
	scoped_free char *open_nodes = hostlist_format(answer->open_nodes);
	struct json_object *incident;

	if (!answer->count) {
		puts("No drain is on record.");
		return;
	}
	printf("%s on record.",
	       count_word(answer->count, "drain is", "drains are").str);
	if (json_object_object_length(answer->open_nodes))
		printf(" These nodes have one with no end on record: %s",
		       open_nodes);
	putchar('\n');
	print_drains(&answer->open);
	printf("\nIncidents, from ");
	print_period(answer->first_ms, answer->last_ms);
	puts(":");
	while ((incident = sorter_next(&answer->incidents))) {
		print_incident(answer, incident);
		json_object_put(incident);
	}
	print_drains(&answer->ended);
}

enum outcome drains_run(const struct options *options)
{
	scoped_json struct json_object *open_nodes =
		must(json_object_new_object());
	struct answer answer = { .selection = &options->selection,
				 .open_nodes = open_nodes,
				 .first_ms = INT64_MAX };
	struct drain_finder finder = { .visit = take_drain, .data = &answer };
	struct reader reader = { .drains = &finder };
	int rc = sources_read(&reader, options, options->operands);

	if (rc < 0 && !reader.records)
		return OUTCOME_TROUBLE;
	drain_finder_finish(&finder);
	incident_finder_finish(&answer.finder, take_incident, &answer);
	if (options->json)
		print_json(&answer, &reader);
	else
		print_text(&answer);
	if (rc < 0)
		return OUTCOME_TROUBLE;
	return answer.has_open ? OUTCOME_FINDING : OUTCOME_FINE;
}
