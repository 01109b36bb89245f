/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cgroup2x check: is this node ready? */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/node/checks.h"
#include "cli/output.h"
#include "cli/table.h"

void check_node(const struct node *node, struct findings *findings)
{
	if (node->has_conf)
		findings_add(findings, "slurm_conf", SEVERITY_OK, "%s",
			     node->conf_path.str);
	else
		text_add(findings_add(findings, "slurm_conf", SEVERITY_ERROR,
				      "%s", node->problem.str),
			 "Make the file readable, or name slurm.conf with "
			 "--config");
	if (node->has_install)
		check_install(node, findings);
	if (node->has_conf) {
		check_switch(node, findings);
		check_slurm_conf(node, findings);
	}
	if (node->has_settings)
		check_events(node, findings);
	check_pam(findings);
	check_logind(findings);
	check_kernel(node, findings);
}

static struct text setting_text(const struct node *node, enum setting setting)
{
	struct text text = { 0 };

	if (setting == SETTING_EVENT_LOG && node->event_log.length)
		return node->event_log;
	settings_show(&node->settings, setting, &text);
	return text;
}

static void print_settings(struct json_object *settings)
{
	struct table table;

	table_start(&table, "ll", "SETTING VALUE");
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		table_add(&table, "%s", setting_name(setting));
		table_add(&table, "%s",
			  field_text(settings, setting_name(setting)));
	}
	table_finish(&table);
	putchar('\n');
}

static void print_text(struct json_object *answer)
{
	struct json_object *item;
	struct table table;

	table_start(&table, "lll", "RESULT CHECK DETAIL");
	for (size_t i = 0; (item = field_item(answer, "checks", i)); i++) {
		table_add(&table, "%s", field_text(item, "result"));
		table_add(&table, "%s", field_text(item, "check"));
		table_add(&table, "%s", field_text(item, "message"));
		if (!*field_text(item, "fix"))
			continue;
		table_add(&table, " ");
		table_add(&table, " ");
		table_add(&table, "Fix: %s.", field_text(item, "fix"));
	}
	table_finish(&table);
	putchar('\n');
	if ((item = json_object_object_get(answer, "settings")))
		print_settings(item);
	output_line(
		"%s is %s: %s, %s.", field_text(answer, "node"),
		field_flag(answer, "ready") ? "ready" : "not ready",
		count_word(field_number(answer, "errors"), "error", "errors")
			.str,
		count_word(field_number(answer, "warnings"), "warning",
			   "warnings")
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

static struct json_object *answer(const struct node *node,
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
	output_answer(answer(node, findings),
		      options->json ? NULL : print_text);
	if (findings->totals[SEVERITY_ERROR] ||
	    (options->strict && findings->totals[SEVERITY_WARNING]))
		return OUTCOME_FINDING;
	return OUTCOME_FINE;
}
