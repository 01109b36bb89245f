/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What ended jobs have left on this node, and is still there. */
#include "cli/node/left_behind.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/log/record.h"
#include "cli/output.h"
#include "common/cgroup/left_memory.h"
#include "common/cgroup/strays.h"

struct left_behind left_behind_find(const struct node *node, const char *name)
{
	const struct layout layout = node_layout(node);
	const struct text spool_dir = node_spool_dir(node);
	const struct left_memory memory = { &layout, name, spool_dir.str };
	scoped_json struct json_object *strays =
		must(strays_remaining(spool_dir.str));
	struct left_behind left = { .shmem_bytes = left_memory_total(&memory) };
	struct json_object *job;

	left.jobs = must(left_memory_holders(&memory, left.shmem_bytes));
	for (size_t i = 0; (job = json_object_array_get_idx(strays, i)); i++) {
		left.processes += record_count(job, "escaped");
		left.mounts += record_count(job, "mounts");
		event_append(left.jobs, json_object_get(job));
	}
	return left;
}

void left_behind_keep(struct left_behind *left, const struct job_id *wanted)
{
	struct event_source job;

	for (size_t i = json_object_array_length(left->jobs); i--;) {
		event_get_source(json_object_array_get_idx(left->jobs, i),
				 &job);
		if (!job_id_names(wanted, &job))
			json_object_array_del_idx(left->jobs, i, 1);
	}
}

static void print_job(struct json_object *job)
{
	uint64_t bytes = event_get_number(job, "shmem_bytes");
	struct event_source source;
	struct json_object *item;

	event_get_source(job, &source);
	putchar('\n');
	output_line("Job %s%s%s has left behind:", event_job_word(&source).str,
		    *source.user ? " of " : "", source.user);
	if (bytes)
		output_line("  up to %s of shared memory or tmpfs files",
			    size_word(bytes).str);
	for (size_t i = 0; (item = event_get_item(job, "escaped", i)); i++)
		output_line("  pid %" PRIu64 " (%s) in %s",
			    event_get_number(item, "pid"),
			    event_get_text(item, "command"),
			    event_get_text(item, "cgroup"));
	for (size_t i = 0; (item = event_get_item(job, "mounts", i)); i++)
		output_line("  the dead mount \"%s\" (%s)",
			    event_get_text(item, "mount"),
			    event_get_text(item, "fs_type"));
}

void left_behind_print(const struct left_behind *left)
{
	struct json_object *job;

	for (size_t i = 0; (job = json_object_array_get_idx(left->jobs, i));
	     i++)
		print_job(job);
}
