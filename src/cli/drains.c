/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cgroup2x drains: which nodes drained, why, and whether they are back.
 *
 * The records give the drains, and sinfo gives the nodes' present states. A
 * cluster's history can be long, so drains and incidents are not kept in
 * memory. They go through sort(1), and are printed as they come out.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/args/hostlist.h"
#include "cli/commands.h"
#include "cli/drain/drain.h"
#include "cli/drain/drain_finder.h"
#include "cli/drain/incidents.h"
#include "cli/log/sources.h"
#include "cli/node/sinfo.h"
#include "cli/print/output.h"
#include "cli/print/table.h"
#include "cli/util/must.h"
#include "common/util/clock.h"

/*
 * A table is kept in memory until the widths of its columns are known. To bound
 * that memory, a new table begins after this many rows.
 */
#define TABLE_ROWS 1000

/* Where a node that has drained stands now. */
enum standing {
	STILL_STUCK, /* drained for a stuck step, with an open drain */
	AWAITS_RESUME, /* drained for a stuck step, with no open drain */
	OUT_FOR_OTHER_REASON, /* or down or failing, whatever the reason */
	UNKNOWN_AND_OPEN, /* sinfo has not told, and a drain is open */
	UNKNOWN, /* sinfo has not told, and no drain is open */
	BACK,
	STANDING_COUNT,
};

static const struct {
	const char *key; /* in JSON */
	const char *words;
	enum colour colour;
	bool is_finding; /* whether such a node makes the exit status 1 */
} standings[STANDING_COUNT] = {
	[STILL_STUCK] = { .key = "stuck_nodes",
			  .words = "Still out, and no exit of the stuck "
				   "processes is on record",
			  .colour = COLOUR_ERROR,
			  .is_finding = true },
	[AWAITS_RESUME] = { .key = "resumable_nodes",
			    .words = "Still out, though the stuck processes "
				     "have gone",
			    .colour = COLOUR_ERROR,
			    .is_finding = true },
	[OUT_FOR_OTHER_REASON] = { .key = "other_reason_nodes",
				   .words = "Down, or out for another reason, "
					    "as sinfo -R shows",
				   .colour = COLOUR_WARNING,
				   .is_finding = true },
	[UNKNOWN_AND_OPEN] = { .key = "unknown_open_nodes",
			       .words = "No end of the drain is on record",
			       .colour = COLOUR_WARNING,
			       .is_finding = true },
	[UNKNOWN] = { .key = "unknown_nodes",
		      .words = "The stuck processes have gone" },
	[BACK] = { .key = "back_nodes", .words = "Back in service" },
};

struct answer {
	const struct selection *selection;
	struct incident_finder finder;
	/* These three sort by start. An open drain has no end on record. */
	struct sorter open;
	struct sorter ended;
	struct sorter incidents;
	uint64_t count;
	uint64_t incident_count;
	bool has_finding;
	bool has_sinfo;
	/* The rest are sets of nodes. These nodes have a selected drain. */
	struct json_object *nodes;
	/* These have a selected drain that is open. */
	struct json_object *open_nodes;
	/* These have an open drain, whether or not it is selected. */
	struct json_object *any_open_nodes;
	struct json_object *by_standing[STANDING_COUNT];
};

static void add_by_start(struct sorter *sorter, struct json_object *object)
{
	struct text key = { 0 };

	sorter_key_add_time(&key, (int64_t)field_number(object, "start_ms"));
	sorter_add(sorter, key.str, object);
}

static void take_drain(struct json_object *drain, void *data)
{
	struct answer *answer = data;
	const char *node = field_text(drain, "node");
	const bool is_open = drain_is_open(drain);

	if (is_open)
		hostlist_add(answer->any_open_nodes, node);
	if (!drain_is_selected(drain, answer->selection))
		return;
	answer->count++;
	hostlist_add(answer->nodes, node);
	if (is_open)
		hostlist_add(answer->open_nodes, node);
	/*
	 * hostlist_add() leaves out a name that cannot be a node's. Such a node
	 * gets no standing, so its open drain is counted as a finding here.
	 */
	if (is_open && !json_object_object_get_ex(answer->nodes, node, NULL))
		answer->has_finding = true;
	incident_finder_add(&answer->finder, drain);
	add_by_start(is_open ? &answer->open : &answer->ended,
		     json_object_get(drain_add_dates(drain)));
}

static void take_incident(struct json_object *incident, void *data)
{
	struct answer *answer = data;

	answer->incident_count++;
	add_by_start(&answer->incidents, incident);
}

static enum standing standing_of(enum service service, bool is_open)
{
	switch (service) {
	case SERVICE_IN:
		return BACK;
	case SERVICE_OUT_STUCK:
		return is_open ? STILL_STUCK : AWAITS_RESUME;
	case SERVICE_OUT_STUCK_AND_DOWN:
	case SERVICE_OUT_OTHER:
		return OUT_FOR_OTHER_REASON;
	default:
		return is_open ? UNKNOWN_AND_OPEN : UNKNOWN;
	}
}

/* Ask sinfo once, and put each node into the set for its standing. */
static void find_standings(struct answer *answer, const char *conf_path)
{
	scoped_json struct json_object *sinfo =
		answer->count ? sinfo_ask(conf_path, NULL) : NULL;
	struct json_object_iter at;

	answer->has_sinfo = sinfo != NULL;
	for (enum standing i = 0; i < STANDING_COUNT; i++)
		answer->by_standing[i] = must(json_object_new_object());
	json_object_object_foreachC (answer->nodes, at) {
		const enum service service = sinfo_service(sinfo, at.key);
		/*
		 * A node may be out now for a drain that is not selected. If
		 * sinfo has told of the node, any open drain of it therefore
		 * counts.
		 */
		struct json_object *open = service == SERVICE_UNKNOWN ?
						   answer->open_nodes :
						   answer->any_open_nodes;
		const enum standing standing = standing_of(
			service, json_object_object_get_ex(open, at.key, NULL));

		hostlist_add(answer->by_standing[standing], at.key);
		answer->has_finding |= standings[standing].is_finding;
	}
}

static void print_items(struct sorter *sorter, const char **separator)
{
	struct json_object *item;

	while ((item = sorter_next(sorter))) {
		printf("%s\n    %s", *separator,
		       must_format(item, JSON_C_TO_STRING_SPACED));
		json_object_put(item);
		*separator = ",";
	}
}

/* The drains are not all in memory, so the outer object is printed by hand. */
static void print_json(struct answer *answer, const struct reader *reader)
{
	scoped_json struct json_object *head = output_document();
	scoped_free char *open_nodes = hostlist_format(answer->open_nodes);
	struct json_object_iter at;
	const char *separator = "";

	field_set_number(head, "skipped_lines", reader->skipped);
	field_set_text(head, "open_nodes", open_nodes);
	field_set_flag(head, "sinfo_answered", answer->has_sinfo);
	for (enum standing i = 0; i < STANDING_COUNT; i++) {
		scoped_free char *list =
			hostlist_format(answer->by_standing[i]);

		field_set_text(head, standings[i].key, list);
	}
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

/* Add a length of time in the manner of squeue, as [DAYS-]HH:MM:SS. */
static void add_length(struct table *table, uint64_t span_ms)
{
	const uint64_t seconds = span_ms / SECOND_MS;
	struct text days = { 0 };

	if (seconds >= 86400)
		text_add(&days, "%" PRIu64 "-", seconds / 86400);
	table_add(table, "%s%02" PRIu64 ":%02" PRIu64 ":%02" PRIu64, days.str,
		  seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

static void add_row(struct table *table, struct json_object *drain)
{
	const char *by = field_text(drain, "ended_by");

	table_add(table, "%s", field_text(drain, "node"));
	table_add(
		table, "%s",
		local_time_word((int64_t)field_number(drain, "start_ms")).str);
	if (drain_is_open(drain) || !strcmp(by, "later_drain"))
		table_add(table, "-");
	else
		add_length(table, field_number(drain, "duration_ms"));
	table_add(table, "%s",
		  drain_is_open(drain)	? "nothing yet" :
		  !strcmp(by, "resume") ? "AutoResume" :
		  !strcmp(by, "exit")	? "last exit" :
					  "a later drain");
	table_add(table, "%s.%s", field_text(drain, "job_id"),
		  field_text(drain, "step"));
	table_add(
		table, "%s",
		field_text(drain, *field_text(drain, "user") ? "user" : "uid"));
	table_add(table, "%s", drain_cause(drain).str);
}

/* The next drain to print, or NULL. Those with no end on record come first. */
static struct json_object *next_drain(struct answer *answer)
{
	struct json_object *drain = sorter_next(&answer->open);

	return drain ? drain : sorter_next(&answer->ended);
}

static void print_drains(struct answer *answer)
{
	struct json_object *drain = next_drain(answer);

	while (drain) {
		struct table table;

		table_start(&table, "lllllll",
			    "NODE START LENGTH ENDED_BY STEPID USER CAUSE");
		for (size_t i = 0; drain && i < TABLE_ROWS; i++) {
			add_row(&table, drain);
			json_object_put(drain);
			drain = next_drain(answer);
		}
		putchar('\n');
		table_finish(&table);
	}
}

static void print_incident(struct json_object *incident)
{
	const int64_t start_ms = (int64_t)field_number(incident, "start_ms");
	const int64_t end_ms = (int64_t)field_number(incident, "end_ms");
	const uint64_t node_count = field_number(incident, "node_count");

	output_line("  %s to %s, %s (%s), %s", local_time_word(start_ms).str,
		    local_time_word(end_ms).str,
		    count_word(node_count, "node", "nodes").str,
		    field_text(incident, "nodes"), drain_cause(incident).str);
}

/* Leaves out an incident of one drain, which would only repeat a table row. */
static void print_incidents(struct answer *answer)
{
	struct json_object *incident;

	if (answer->incident_count < answer->count)
		puts("\nThese drained together:");
	while ((incident = sorter_next(&answer->incidents))) {
		if (field_number(incident, "drains") > 1)
			print_incident(incident);
		json_object_put(incident);
	}
}

static void print_standing(const struct answer *answer, enum standing standing)
{
	scoped_free char *list = hostlist_format(answer->by_standing[standing]);
	scoped_free char *resume =
		must_print("scontrol update NodeName='%s' State=UNDRAIN", list);
	const bool is_unknown =
		standing == UNKNOWN_AND_OPEN || standing == UNKNOWN;

	if (!*list)
		return;
	output_coloured(standings[standing].colour, "%s%s: %s",
			standings[standing].words,
			answer->has_sinfo && is_unknown ?
				", and sinfo has no such node" :
				"",
			list);
	if (standing == AWAITS_RESUME) {
		output_line("  If cgroup2x status there shows nothing stuck, "
			    "return them with:");
		output_command(resume);
	}
}

static void print_text(struct answer *answer)
{
	if (!answer->count) {
		puts("No drain is on record.");
		return;
	}
	output_line("%s on record.%s",
		    count_word(answer->count, "drain is", "drains are").str,
		    answer->has_sinfo ? "" :
					" sinfo does not answer here, so it is "
					"not known which nodes are still out.");
	for (enum standing i = 0; i < STANDING_COUNT; i++)
		print_standing(answer, i);
	print_incidents(answer);
	print_drains(answer);
}

enum outcome drains_run(const struct options *options)
{
	scoped_json struct json_object *nodes = must(json_object_new_object());
	scoped_json struct json_object *open_nodes =
		must(json_object_new_object());
	scoped_json struct json_object *any_open_nodes =
		must(json_object_new_object());
	struct answer answer = { .selection = &options->selection,
				 .nodes = nodes,
				 .open_nodes = open_nodes,
				 .any_open_nodes = any_open_nodes };
	struct drain_finder finder = { .visit = take_drain, .data = &answer };
	struct reader reader = { .visit_history = drain_finder_add,
				 .history_data = &finder };
	int rc = sources_read(&reader, options, options->operands);

	if (rc < 0 && !reader.records)
		return OUTCOME_TROUBLE;
	drain_finder_finish(&finder);
	incident_finder_finish(&answer.finder, take_incident, &answer);
	find_standings(&answer, options->config);
	if (options->json)
		print_json(&answer, &reader);
	else
		print_text(&answer);
	for (enum standing i = 0; i < STANDING_COUNT; i++)
		json_object_put(answer.by_standing[i]);
	if (rc < 0)
		return OUTCOME_TROUBLE;
	return answer.has_finding ? OUTCOME_FINDING : OUTCOME_FINE;
}
