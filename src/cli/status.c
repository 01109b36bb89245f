/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cgroup2x status: every step on the node, and what is stuck or left over. The
 * answer is built as JSON, and the text is printed from that.
 */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/node/leftovers.h"
#include "cli/node/snapshot.h"
#include "cli/print/output.h"
#include "cli/print/table.h"
#include "cli/thresholds.h"
#include "common/evidence/cause.h"
#include "common/evidence/connections.h"
#include "common/evidence/record.h"
#include "common/evidence/words.h"
#include "common/leftovers/words.h"
#include "common/report/event.h"
#include "common/util/child.h"

/* Set a field, unless its value is the one that stands for "unknown". */
static void set_known(struct json_object *object, const char *key,
		      uint64_t value, uint64_t unknown)
{
	if (value != unknown)
		field_set_number(object, key, value);
}

/*
 * Trim the evidence of a step that has resisted no SIGKILL. Its threads may be
 * in ordinary sleeps that a signal would end, so only those in state D keep a
 * cause.
 */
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

static struct json_object *answer_to_json(const struct node *node,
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

static bool has_field(struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

/*
 * A step's name, such as "17.0". From Slurm 26.05, the path of a cgroup does
 * not hold the job id, and the stock plugins leave no note of it. The name of
 * the job's cgroup then stands in for the id.
 */
static struct text label_of(struct json_object *step)
{
	const char *path = field_text(step, "cgroup");
	const char *end = strrchr(path, '/');
	const char *job = end ? memrchr(path, '/', (size_t)(end - path)) : NULL;
	struct text label = { 0 };
	struct event_source source;

	event_get_source(step, &source);
	if (source.job_id || !job)
		text_add(&label, "%s", event_step_word(&source).str);
	else
		text_add(&label, "%.*s.%s", (int)(end - job - 1), job + 1,
			 source.step);
	return label;
}

static void add_size(struct table *table, bool is_known, uint64_t bytes)
{
	table_add(table, "%s", is_known ? size_word(bytes).str : "");
}

/* The page cache, less the data that the kernel has yet to write out. */
static uint64_t droppable_cache(struct json_object *step)
{
	return growth(field_number(step, "unwritten_bytes"),
		      field_number(step, "cache_bytes"));
}

static void add_row(struct table *table, struct json_object *step)
{
	uint64_t bytes = growth(droppable_cache(step),
				field_number(step, "memory_bytes"));
	uint64_t limit = field_number(step, "limit_bytes");

	table_add(table, "%s", label_of(step).str);
	table_add(table, "%s",
		  field_text(step, has_field(step, "user") ? "user" : "uid"));
	table_add(table, "%s", field_text(step, "state"));
	table_colour(table,
		     has_field(step, "evidence") ? COLOUR_ERROR : COLOUR_NONE);
	table_add(table, "%s", field_text(step, "processes"));
	add_size(table, has_field(step, "memory_bytes"), bytes);
	add_size(table, limit, limit);
	if (limit)
		table_add(table, "%.0f%%", 100 * (double)bytes / (double)limit);
	else
		table_add(table, "-");
	table_add(table, "%s", field_text(step, "oom_kills"));
}

static void add_memory_row(struct table *table, struct json_object *step)
{
	uint64_t peak = field_number(step, "peak_bytes");
	struct json_object *pressure =
		json_object_object_get(step, "pressure_percent");

	table_add(table, "%s", label_of(step).str);
	add_size(table, has_field(step, "cache_bytes"), droppable_cache(step));
	add_size(table, peak, peak);
	if (pressure)
		table_add(table, "%.1f%%", json_object_get_double(pressure));
	else
		table_add(table, "-");
}

static void print_table(struct json_object *answer, const char *layout,
			const char *headings,
			void (*add)(struct table *table,
				    struct json_object *step))
{
	struct json_object *step;
	struct table table;

	table_start(&table, layout, headings);
	for (size_t i = 0; (step = field_item(answer, "steps", i)); i++)
		add(&table, step);
	table_finish(&table);
}

static void print_detail(const char *line, void *unused)
{
	(void)unused;
	output_line("  %s", line);
}

/* What an administrator can do about a stuck thread, by its cause. */
static const char *const advice[CAUSE_COUNT] = {
	[CAUSE_UNKNOWN] =
		"Read the stack. If it names a kernel module, ask its maker.",
	[CAUSE_CORE_DUMP] = "Let the core file be written. Limit core sizes, "
			    "or raise UnkillableStepTimeout.",
	[CAUSE_FROZEN_FS] = "Let the snapshot or backup finish, or thaw the "
			    "file system with fsfreeze -u.",
	[CAUSE_FUSE] = "End the FUSE daemon, or abort its connection.",
	[CAUSE_NETWORK_FS] = "Check the file server and the network. If many "
			     "nodes are stuck, it is the server.",
	[CAUSE_GPU] = "Look for the driver's errors in the kernel log. Expect "
		      "to reset the GPU or reboot.",
	[CAUSE_FREEING] = "Wait for the memory to be freed. If this is common, "
			  "raise UnkillableStepTimeout.",
	[CAUSE_BLOCK_IO] = "Look for disk errors in the kernel log. Without "
			   "any, write-back or swap needs time. "
			   "If the stack shows squashfs or loop, check the "
			   "file system that holds the image.",
	[CAUSE_INTERCONNECT] =
		"Look in the kernel log for errors of the adapter, or of "
		"xpmem, knem or GPUDirect. Expect to reboot.",
	[CAUSE_AUTOMOUNT] = "Check the automount daemon, its maps, and the "
			    "server of the mount.",
	[CAUSE_MMAP_LOCK] = "Another thread holds the lock: look in ps for "
			    "others in state D. If none can be freed, reboot.",
	[CAUSE_IO_URING] = "Look for a file system or a device that hangs. If "
			   "there is none, reboot.",
	[CAUSE_TRACER] = "End the debugger that TracerPid names in the "
			 "process's status under /proc.",
	[CAUSE_PID_NAMESPACE] =
		"Look in the container for another stuck process, or for a "
		"zombie whose parent outside does not reap it.",
	[CAUSE_USERFAULTFD] =
		"End the process that serves this one's page faults.",
	[CAUSE_FREEZER] = "Thaw the v1 freezer that the process's cgroup file "
			  "under /proc names.",
	[CAUSE_MEMORY_LIMIT] =
		"Wait for the job's other processes to go. If the step was "
		"throttled, see AllowedRAMSpace in cgroup2x check.",
};

/*
 * Print the advice for a group of stuck threads. The evidence must be fresh and
 * not from a record, since another mount may by now have the number of an old
 * FUSE connection.
 */
static void print_next_step(struct json_object *group)
{
	const enum cause cause = cause_named(field_text(group, "cause"));
	struct text command = { 0 };

	output_line("  Next: %s", advice[cause]);
	/*
	 * Offer no command that has a mount's path in it. A job can have mounts
	 * and links of its own, so the path may lead elsewhere for root.
	 */
	if (cause == CAUSE_FUSE && field_flag(group, "waiting_on"))
		field_add_to(&command, group, "connection",
			     "echo 1 >" FUSE_CONNECTIONS "/", "/abort");
	if (command.length)
		output_command(command.str);
}

/* Describe a step that is stuck or left over. Only such steps have evidence. */
static void print_trouble(struct json_object *step)
{
	struct json_object *evidence = json_object_object_get(step, "evidence");
	struct word left = count_word(field_number(evidence, "processes"),
				      "process is", "processes are");

	if (has_field(step, "stuck_ms"))
		output_coloured(
			COLOUR_ERROR,
			"Step %s is stuck: %s still there %s%s after "
			"SIGKILL%s.",
			label_of(step).str, left.str,
			has_field(step, "stuck_at_least") ? "at least " : "",
			span_word((int64_t)field_number(step, "stuck_ms")).str,
			has_field(step, "stepd_pid") ?
				"" :
				", and its slurmstepd is gone");
	else
		output_coloured(
			COLOUR_ERROR,
			"Step %s is left over: its slurmstepd is gone, and "
			"%s still in %s.",
			label_of(step).str, left.str,
			field_text(step, "cgroup"));
	evidence_describe(evidence, print_detail, NULL);
	if (has_field(step, "stuck_ms") && field_item(evidence, "stuck", 0))
		print_next_step(field_item(evidence, "stuck", 0));
	putchar('\n');
}

static void print_hold(struct json_object *step)
{
	output_line(
		"Step %s has had a storm of OOM kills, and its retries have "
		"been held for %s in all.",
		label_of(step).str,
		span_word((int64_t)field_number(step, "held_ms")).str);
	putchar('\n');
}

static void print_throttling(struct json_object *step)
{
	output_line("Step %s is throttled: it or its job is over its request, "
		    "so the kernel makes it wait for memory.",
		    label_of(step).str);
	putchar('\n');
}

static void print_leftovers(struct json_object *job)
{
	struct event_source source;

	event_get_source(job, &source);
	output_line("Job %s%s%s has left behind:", event_job_word(&source).str,
		    *source.user ? " of " : "", source.user);
	if (has_field(job, "shmem_bytes"))
		output_line("  up to %s of shared memory or tmpfs files",
			    size_word(field_number(job, "shmem_bytes")).str);
	leftover_describe(job, print_detail, NULL);
	putchar('\n');
}

static void print_problems(struct json_object *answer)
{
	struct json_object *item;

	for (size_t i = 0; (item = field_item(answer, "steps", i)); i++)
		if (has_field(item, "evidence"))
			print_trouble(item);
	if (field_item(answer, "silent_mounts", 0)) {
		output_line("A process that waits on one of these may resist "
			    "SIGKILL:");
		evidence_describe(answer, print_detail, NULL);
		putchar('\n');
	}
	for (size_t i = 0; (item = field_item(answer, "steps", i)); i++) {
		if (has_field(item, "held_ms"))
			print_hold(item);
		if (has_field(item, "throttled"))
			print_throttling(item);
	}
	for (size_t i = 0; (item = field_item(answer, "leftovers", i)); i++)
		print_leftovers(item);
}

static void print_text(struct json_object *answer)
{
	print_problems(answer);
	if (field_item(answer, "steps", 0))
		print_table(
			answer, "lllrrrrr",
			"STEPID USER STATE PROCS MEMORY LIMIT USED OOM_KILLS",
			add_row);
	else
		output_line("Found no step on %s.", field_text(answer, "node"));
}

static void print_memory_table(struct json_object *answer)
{
	if (!field_item(answer, "steps", 0))
		return;
	putchar('\n');
	print_table(answer, "lrrr",
		    "STEPID PAGE_CACHE PEAK_WITH_CACHE WAITING_FOR_MEMORY",
		    add_memory_row);
}

/* Print the answer in the form that the options ask for, and release it. */
static void print_answer(struct json_object *answer,
			 const struct options *options)
{
	if (options->json) {
		output_json(answer);
		return;
	}
	print_text(answer);
	if (options->verbose)
		print_memory_table(answer);
	json_object_put(answer);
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
	print_answer(answer_to_json(node, &snapshot, &left), options);
	json_object_put(left.jobs);
	for (size_t i = 0; i < snapshot.count; i++)
		if (step_is_troubled(&snapshot.steps[i]))
			outcome = OUTCOME_FINDING;
	snapshot_clear(&snapshot);
	return rc < 0 ? OUTCOME_TROUBLE : outcome;
}
