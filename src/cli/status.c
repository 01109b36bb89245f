/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cgroup2x status: every step on the node, and what is stuck or left over. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/node/left_behind.h"
#include "cli/node/snapshot.h"
#include "cli/output.h"
#include "cli/table.h"
#include "common/proc/evidence_words.h"

static struct text step_label(const struct step_view *step)
{
	struct text label = { 0 };

	if (step->name.job_id)
		text_add(&label, "%s", event_step_word(&step->source).str);
	else
		text_add(&label, "%s.%s", step->name.job, step->name.step);
	return label;
}

static void add_size(struct table *table, bool known, uint64_t bytes)
{
	table_add(table, "%s", known ? size_word(bytes).str : "-");
}

static void add_row(struct table *table, const struct step_view *step)
{
	uint64_t limit = step_limit_bytes(step);
	uint64_t bytes =
		growth(step->memory.cache_bytes, step->memory.step_bytes);
	bool limited = step->has_memory && limit && limit != NO_LIMIT;

	table_add(table, "%s", step_label(step).str);
	if (*step->source.user || step->source.uid == NO_UID)
		table_add(table, "%s", step->source.user);
	else
		table_add_count(table, step->source.uid);
	table_add(table, "%s", step_state_name(step->state));
	table_add_count(table, step->processes);
	add_size(table, step->has_memory, bytes);
	add_size(table, step->has_memory, step->memory.cache_bytes);
	add_size(table, limited, limit);
	if (limited)
		table_add(table, "%.0f%%", 100 * (double)bytes / (double)limit);
	else
		table_add(table, "-");
	add_size(table, step->memory.peak_bytes > 0, step->memory.peak_bytes);
	if (step->pressure >= 0)
		table_add(table, "%.1f%%", step->pressure / 100.0);
	else
		table_add(table, "-");
	if (step->has_memory)
		table_add_count(table, step->kills);
	else
		table_add(table, "-");
}

static void print_trouble(const struct step_view *step)
{
	const struct evidence *evidence = step->evidence;
	struct word left =
		count_word(evidence->processes, "process is", "processes are");

	putchar('\n');
	if (step->state == STATE_STUCK)
		output_line("Step %s is stuck: %s still there %s%s after "
			    "SIGKILL%s.",
			    step_label(step).str, left.str,
			    step->killed_ms ? "" : "at least ",
			    span_word(step->stuck_ms).str,
			    step->stepd ? "" : ", and its slurmstepd is gone");
	else
		output_line("Step %s is left over: its slurmstepd is gone, and "
			    "%s still in %s.",
			    step_label(step).str, left.str, step->path);
	for (size_t i = 0; i < evidence->group_count; i++) {
		const struct evidence_group *group = &evidence->groups[i];
		struct text details = { 0 };

		evidence_add_details(&details, group);
		output_line("  %s", details.str);
		if (*group->point.stack)
			output_line("    stack: %s", group->point.stack);
	}
	if (evidence->ungrouped)
		output_line("  %s waiting elsewhere",
			    count_word(evidence->ungrouped, "more thread is",
				       "more threads are")
				    .str);
}

static void print_hold(const struct step_view *step)
{
	putchar('\n');
	output_line(
		"Step %s has had a storm of OOM kills, and its retries have "
		"been held for %s in all.",
		step_label(step).str, span_word(step->held_ms).str);
}

static void print_text(const struct snapshot *snapshot)
{
	struct table table;

	table_start(
		&table, "lllrrrrrrrr",
		"STEPID USER STATE PROCS MEMORY CACHE LIMIT USED PEAK PRESSURE "
		"OOM_KILLS");
	for (size_t i = 0; i < snapshot->count; i++)
		add_row(&table, &snapshot->steps[i]);
	table_finish(&table);
	for (size_t i = 0; i < snapshot->count; i++) {
		if (snapshot->steps[i].held_ms)
			print_hold(&snapshot->steps[i]);
		if (snapshot->steps[i].evidence)
			print_trouble(&snapshot->steps[i]);
	}
}

static void set_known(struct json_object *object, const char *key,
		      uint64_t value, uint64_t unknown)
{
	if (value != unknown)
		event_set_number(object, key, value);
}

static struct json_object *step_to_json(const struct step_view *step)
{
	struct json_object *object = json_object_new_object();

	event_set_source(object, &step->source);
	event_set_text(object, "state", step_state_name(step->state));
	output_set_text(object, "cgroup", step->path);
	set_known(object, "stepd_pid", (uint64_t)step->stepd, 0);
	event_set_number(object, "processes", step->processes);
	if (step->has_memory) {
		event_set_number(object, "memory_bytes",
				 step->memory.step_bytes);
		event_set_number(object, "cache_bytes",
				 step->memory.cache_bytes);
		set_known(object, "limit_bytes", step_limit_bytes(step),
			  NO_LIMIT);
		set_known(object, "peak_bytes", step->memory.peak_bytes, 0);
		event_set_number(object, "oom_kills", step->kills);
	}
	if (step->pressure >= 0) {
		struct text digits = { 0 };

		text_add(&digits, "%.2f", step->pressure / 100.0);
		event_set(object, "pressure_percent",
			  json_object_new_double_s(step->pressure / 100.0,
						   digits.str));
	}
	set_known(object, "held_ms", (uint64_t)step->held_ms, 0);
	if (step->state == STATE_STUCK)
		event_set_number(object, "stuck_ms", (uint64_t)step->stuck_ms);
	if (step->evidence) {
		struct json_object *evidence = json_object_new_object();

		evidence_to_json(step->evidence, evidence);
		event_set(object, "evidence", evidence);
	}
	return object;
}

static void print_json(const struct node *node, const struct snapshot *snapshot,
		       const struct left_behind *left)
{
	struct json_object *document = output_document();
	struct json_object *steps = json_object_new_array();

	for (size_t i = 0; i < snapshot->count; i++)
		event_append(steps, step_to_json(&snapshot->steps[i]));
	output_set_text(document, "node", node->name);
	event_set_number(document, "cgroup_version", snapshot->hierarchy);
	event_set(document, "steps", steps);
	event_set(document, "leftovers", json_object_get(left->jobs));
	output_json(document);
}

static void tell_of_lacks(const struct node *node)
{
	for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
		const struct feature_info *info = feature_info(feature);

		if (info->is_privilege && !node_has_feature(node, feature))
			complain("without %s, %s", info->name, info->loss);
	}
}

enum outcome status_run(const struct options *options)
{
	scoped_free struct node *node = node_create(options);
	enum outcome outcome = OUTCOME_FINE;
	struct snapshot snapshot;
	struct left_behind left;
	const char *operand = options->operands[0];
	struct job_id id;
	const char *end = operand ? job_id_parse(operand, &id) : "";
	const struct job_id *wanted = operand ? &id : NULL;
	int rc;

	if (!end || *end) {
		complain("\"%s\" is not a JOB, such as 17, 1005_2 or 123+1",
			 operand);
		return OUTCOME_TROUBLE;
	}
	if (node_read_conf(node) < 0)
		complain("%s. Looking in %s.", node->problem.str,
			 node_mount(node));
	if (geteuid() != 0)
		complain("not run as root: user names and stacks are missing, "
			 "and a stuck step may be missed");
	else
		tell_of_lacks(node);
	rc = snapshot_take(&snapshot, node, options->node);
	snapshot_keep(&snapshot, wanted);
	snapshot_add_evidence(&snapshot);
	left = left_behind_find(node, options->node);
	left_behind_keep(&left, wanted);
	if (options->json) {
		print_json(node, &snapshot, &left);
	} else {
		print_text(&snapshot);
		left_behind_print(&left);
	}
	json_object_put(left.jobs);
	for (size_t i = 0; i < snapshot.count; i++)
		if (step_is_troubled(&snapshot.steps[i]))
			outcome = OUTCOME_FINDING;
	snapshot_clear(&snapshot);
	return rc < 0 ? OUTCOME_TROUBLE : outcome;
}
