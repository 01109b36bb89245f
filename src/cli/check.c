/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cgroup2x check: whether this node can run the plugins, and whether it does.
 * The checks themselves are in checks/.
 */
#include <stdio.h>
#include <string.h>

#include "cli/checks/checks.h"
#include "cli/commands.h"
#include "cli/print/output.h"
#include "cli/print/table.h"
#include "cli/util/must.h"

/* A setting's value. For EventLog, this is the log's path on this node. */
static struct text setting_text(const struct node *node, enum setting setting)
{
	struct text text = { 0 };

	if (setting == SETTING_EVENT_LOG && node->event_log.length)
		return node->event_log;
	settings_show(&node->settings, setting, &text);
	return text;
}

static void print_settings(const struct node *node)
{
	struct table table;

	putchar('\n');
	table_start(&table, "ll", "SETTING VALUE");
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		table_add(&table, "%s", setting_name(setting));
		table_add(&table, "%s", setting_text(node, setting).str);
	}
	table_finish(&table);
}

static bool has_passed(const struct findings *findings, const char *check)
{
	for (size_t i = 0; i < findings->count; i++)
		if (!strcmp(findings->list[i].check, check))
			return findings->list[i].severity == SEVERITY_OK;
	return false;
}

/*
 * The words that follow the node's name in the first line. A plugin is called
 * switched once slurm.conf names it in place of Slurm's own.
 */
static const char *verdict(const struct findings *findings)
{
	const bool has_proctrack = has_passed(findings, "proctrack");
	const bool has_task = has_passed(findings, "task");

	if (findings->totals[SEVERITY_ERROR])
		return "cannot run cgroup2x yet";
	if (!has_proctrack && !has_task)
		return "can run cgroup2x, but is not switched";
	if (!has_proctrack || !has_task)
		return "has only one of the two plugins switched";
	return has_passed(findings, "running") ?
		       "runs cgroup2x" :
		       "is switched in slurm.conf, but is not known to run "
		       "cgroup2x";
}

static void add_finding(struct table *table, const struct finding *finding)
{
	static const enum colour colours[SEVERITY_COUNT] = {
		[SEVERITY_WARNING] = COLOUR_WARNING,
		[SEVERITY_ERROR] = COLOUR_ERROR,
	};

	table_add(table, "%s", severity_name(finding->severity));
	table_colour(table, colours[finding->severity]);
	table_add(table, "%s", finding->check);
	table_add(table, "%s", finding->message.str);
	if (!finding->fix.length)
		return;
	table_add(table, " ");
	table_add(table, " ");
	table_add(table, "Fix: %s.", finding->fix.str);
}

/* Print the worst findings first. Passed checks are shown only if verbose. */
static void print_findings(const struct findings *findings, bool is_verbose)
{
	const int least = is_verbose ? SEVERITY_OK : SEVERITY_NOTE;
	struct table table;

	if (!is_verbose && findings->totals[SEVERITY_OK] == findings->count)
		return;
	putchar('\n');
	table_start(&table, "lll", "RESULT CHECK DETAIL");
	for (int severity = SEVERITY_ERROR; severity >= least; severity--)
		for (size_t i = 0; i < findings->count; i++)
			if ((int)findings->list[i].severity == severity)
				add_finding(&table, &findings->list[i]);
	table_finish(&table);
}

static void print_text(const struct node *node, const struct findings *findings,
		       bool is_verbose)
{
	const size_t *totals = findings->totals;

	output_line("%s %s: %s, %s.", node->name, verdict(findings),
		    count_word(totals[SEVERITY_ERROR], "error", "errors").str,
		    count_word(totals[SEVERITY_WARNING], "warning", "warnings")
			    .str);
	print_findings(findings, is_verbose);
	if (is_verbose && node->has_settings)
		print_settings(node);
	if (is_verbose)
		return;
	putchar('\n');
	output_line("%s passed. --verbose lists those, and the settings.",
		    count_word(totals[SEVERITY_OK], "check has", "checks have")
			    .str);
}

static struct json_object *settings_to_json(const struct node *node)
{
	struct json_object *object = json_object_new_object();

	for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
		output_set_text(object, setting_name(setting),
				setting_text(node, setting).str);
	return object;
}

static struct json_object *answer_to_json(const struct node *node,
					  const struct findings *findings)
{
	struct json_object *document = output_document();
	struct json_object *list = json_object_new_array();

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->list[i];
		struct json_object *object = json_object_new_object();

		field_set_text(object, "check", finding->check);
		field_set_text(object, "result",
			       severity_name(finding->severity));
		output_set_text(object, "message", finding->message.str);
		output_set_text(object, "fix", finding->fix.str);
		array_append(list, object);
	}
	output_set_text(document, "node", node->name);
	field_set_flag(document, "ready", !findings->totals[SEVERITY_ERROR]);
	field_set_number(document, "errors", findings->totals[SEVERITY_ERROR]);
	field_set_number(document, "warnings",
			 findings->totals[SEVERITY_WARNING]);
	field_set(document, "checks", list);
	if (node->has_settings)
		field_set(document, "settings", settings_to_json(node));
	return document;
}

enum outcome check_run(const struct options *options)
{
	scoped_free struct node *node = node_create(options);
	scoped_free struct findings *findings =
		must(calloc(1, sizeof(*findings)));

	if (node_read_conf(node) == 0)
		node_read_settings(node);
	check_node(node, findings);
	if (options->json)
		output_json(answer_to_json(node, findings));
	else
		print_text(node, findings, options->verbose);
	if (findings->totals[SEVERITY_ERROR] ||
	    (options->strict && findings->totals[SEVERITY_WARNING]))
		return OUTCOME_FINDING;
	return OUTCOME_FINE;
}
