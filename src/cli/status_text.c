/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The answer of "cgroup2x status", as text. */
#include "cli/status_text.h"

#include <stdio.h>
#include <string.h>

#include "cli/next_step.h"
#include "cli/output.h"
#include "cli/table.h"
#include "common/evidence/words.h"
#include "common/leftovers/words.h"
#include "common/report/event.h"

static bool has(struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

/* From Slurm 26.05, a step of the stock pair has only its cgroup's name. */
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

/* The kernel cannot drop what it has yet to write. */
static uint64_t cache_of(struct json_object *step)
{
	return growth(field_number(step, "unwritten_bytes"),
		      field_number(step, "cache_bytes"));
}

static void add_row(struct table *table, struct json_object *step)
{
	uint64_t bytes =
		growth(cache_of(step), field_number(step, "memory_bytes"));
	uint64_t limit = field_number(step, "limit_bytes");

	table_add(table, "%s", label_of(step).str);
	table_add(table, "%s",
		  field_text(step, has(step, "user") ? "user" : "uid"));
	table_add(table, "%s", field_text(step, "state"));
	table_colour(table, has(step, "evidence") ? COLOUR_ERROR : COLOUR_NONE);
	table_add(table, "%s", field_text(step, "processes"));
	add_size(table, has(step, "memory_bytes"), bytes);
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
	add_size(table, has(step, "cache_bytes"), cache_of(step));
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

static void print_trouble(struct json_object *step)
{
	struct json_object *evidence = json_object_object_get(step, "evidence");
	struct word left = count_word(field_number(evidence, "processes"),
				      "process is", "processes are");

	if (has(step, "stuck_ms"))
		output_coloured(
			COLOUR_ERROR,
			"Step %s is stuck: %s still there %s%s after "
			"SIGKILL%s.",
			label_of(step).str, left.str,
			has(step, "stuck_at_least") ? "at least " : "",
			span_word((int64_t)field_number(step, "stuck_ms")).str,
			has(step, "stepd_pid") ?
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
	if (has(step, "stuck_ms") && field_item(evidence, "stuck", 0))
		next_step_print(field_item(evidence, "stuck", 0));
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
	if (has(job, "shmem_bytes"))
		output_line("  up to %s of shared memory or tmpfs files",
			    size_word(field_number(job, "shmem_bytes")).str);
	leftover_describe(job, print_detail, NULL);
	putchar('\n');
}

static void print_problems(struct json_object *answer)
{
	struct json_object *item;

	for (size_t i = 0; (item = field_item(answer, "steps", i)); i++)
		if (has(item, "evidence"))
			print_trouble(item);
	if (field_item(answer, "silent_mounts", 0)) {
		output_line("A process that waits on one of these may resist "
			    "SIGKILL:");
		evidence_describe(answer, print_detail, NULL);
		putchar('\n');
	}
	for (size_t i = 0; (item = field_item(answer, "steps", i)); i++) {
		if (has(item, "held_ms"))
			print_hold(item);
		if (has(item, "throttled"))
			print_throttling(item);
	}
	for (size_t i = 0; (item = field_item(answer, "leftovers", i)); i++)
		print_leftovers(item);
}

void status_print(struct json_object *answer)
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

void status_print_verbosely(struct json_object *answer)
{
	status_print(answer);
	if (!field_item(answer, "steps", 0))
		return;
	putchar('\n');
	print_table(answer, "lrrr",
		    "STEPID PAGE_CACHE PEAK_WITH_CACHE WAITING_FOR_MEMORY",
		    add_memory_row);
}
