/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What ended jobs have left on this node, and is still there. */
#include "cli/node/leftovers.h"

#include "cli/util/must.h"
#include "common/leftovers/remaining.h"
#include "common/leftovers/shared_memory.h"

static size_t count_items(struct json_object *job, const char *key)
{
	size_t count = 0;

	while (field_item(job, key, count))
		count++;
	return count;
}

struct node_leftovers node_leftovers_find(const struct node *node,
					  const char *name)
{
	const struct layout layout = node_layout(node);
	const struct text spool_dir = node_spool_dir(node);
	const struct shared_memory memory = { &layout, name, spool_dir.str };
	scoped_json struct json_object *remaining =
		must(remaining_list(spool_dir.str));
	struct node_leftovers left = { .shmem_bytes =
					       shared_memory_total(&memory) };
	struct json_object *job;

	left.jobs = must(shared_memory_holders(&memory, left.shmem_bytes));
	for (size_t i = 0; (job = json_object_array_get_idx(remaining, i));
	     i++) {
		left.processes += count_items(job, "escaped");
		left.mounts += count_items(job, "mounts");
		array_append(left.jobs, json_object_get(job));
	}
	return left;
}

void node_leftovers_keep(struct node_leftovers *left,
			 const struct job_id *wanted)
{
	struct event_source job;

	for (size_t i = json_object_array_length(left->jobs); i--;) {
		event_get_source(json_object_array_get_idx(left->jobs, i),
				 &job);
		if (!job_id_matches(wanted, &job))
			json_object_array_del_idx(left->jobs, i, 1);
	}
}
