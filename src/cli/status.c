/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cgroup2x status: every step on the node, and what is stuck or left over. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/node/leftovers.h"
#include "cli/node/snapshot.h"
#include "cli/output.h"
#include "cli/status_text.h"
#include "cli/thresholds.h"
#include "common/evidence/record.h"
#include "common/util/child.h"

static void set_known(struct json_object *object, const char *key,
		      uint64_t value, uint64_t unknown)
{
	if (value != unknown)
		field_set_number(object, key, value);
}

/* A thread that has had no SIGKILL, and would wake for one, is not stuck. */
static void drop_causes_of_sleep(struct json_object *evidence)
{
	struct json_object *group;

	for (size_t i = 0; (group = field_item(evidence, "stuck", i)); i++) {
		if (!strcmp(field_text(group, "state"), "D"))
			continue;
		json_object_object_del(group, "cause");
		json_object_object_del(group, "module");
	}
}

static struct json_object *step_to_json(const struct step_view *step)
{
	struct json_object *object = json_object_new_object();

	event_set_source(object, &step->source);
	field_set_text(object, "state", step_state_name(step->state));
	output_set_text(object, "cgroup", step->path);
	set_known(object, "stepd_pid", (uint64_t)step->stepd, 0);
	field_set_number(object, "processes", step->processes);
	if (step->has_memory) {
		field_set_number(object, "memory_bytes",
				 step->memory.step_bytes);
		field_set_number(object, "cache_bytes",
				 step->memory.cache_bytes);
		set_known(object, "limit_bytes", step->limit_bytes, NO_LIMIT);
		set_known(object, "unwritten_bytes",
			  step->memory.unwritten_bytes, 0);
		set_known(object, "peak_bytes", step->memory.peak_bytes, 0);
		field_set_number(object, "oom_kills", step->kills);
	}
	if (step->is_throttled)
		field_set_flag(object, "throttled", true);
	if (step->pressure >= 0) {
		struct text digits = { 0 };

		text_add(&digits, "%.2f", step->pressure / 100.0);
		field_set(object, "pressure_percent",
			  json_object_new_double_s(step->pressure / 100.0,
						   digits.str));
	}
	set_known(object, "held_ms", (uint64_t)step->held_ms, 0);
	if (step->state == STATE_STUCK)
		field_set_number(object, "stuck_ms", (uint64_t)step->stuck_ms);
	if (step->state == STATE_STUCK && !step->killed_ms)
		field_set_flag(object, "stuck_at_least", true);
	if (step->evidence) {
		struct json_object *evidence = json_object_new_object();

		evidence_to_json(step->evidence, evidence);
		if (!step->stuck_ms)
			drop_causes_of_sleep(evidence);
		field_set(object, "evidence", evidence);
	}
	return object;
}

static struct json_object *answer(const struct node *node,
				  const struct snapshot *snapshot,
				  const struct node_leftovers *left)
{
	struct json_object *document = output_document();
	struct json_object *steps = json_object_new_array();
	struct silent_mounts silent = { 0 };

	for (size_t i = 0; i < snapshot->count; i++)
		array_append(steps, step_to_json(&snapshot->steps[i]));
	output_set_text(document, "node", node->name);
	field_set_number(document, "cgroup_version",
			 snapshot->layout.hierarchy);
	field_set(document, "steps", steps);
	child_run(hung_mounts_list, &silent, sizeof(silent),
		  COMMAND_STEP_STACKS_MS);
	field_set(document, "silent_mounts", silent_mounts_to_json(&silent));
	field_set(document, "leftovers", json_object_get(left->jobs));
	return document;
}

static void tell_of_missing_privileges(const struct node *node)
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
	struct node_leftovers left;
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
		tell_of_missing_privileges(node);
	rc = snapshot_take(&snapshot, node, options->node);
	snapshot_keep(&snapshot, wanted);
	snapshot_add_evidence(&snapshot);
	left = node_leftovers_find(node, options->node);
	node_leftovers_keep(&left, wanted);
	output_answer(answer(node, &snapshot, &left),
		      options->json    ? NULL :
		      options->verbose ? status_print_verbosely :
					 status_print);
	json_object_put(left.jobs);
	for (size_t i = 0; i < snapshot.count; i++)
		if (step_is_troubled(&snapshot.steps[i]))
			outcome = OUTCOME_FINDING;
	snapshot_clear(&snapshot);
	return rc < 0 ? OUTCOME_TROUBLE : outcome;
}
