/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job has left, in words. */
#include "common/leftovers/words.h"

static void add_process(struct text *text, struct json_object *process)
{
	field_add_to(text, process, "pid", "pid ", "");
	field_add_to(text, process, "command", " (", ")");
}

static void add_mount(struct text *text, struct json_object *mount)
{
	field_add_to(text, mount, "mount", "\"", "\"");
	field_add_to(text, mount, "fs_type", " (", ")");
}

static const char *lead_in(uint64_t count)
{
	return count == 1 ? "namely" : "such as";
}

void leftover_add_summary(struct text *text, struct json_object *record)
{
	uint64_t processes = field_number(record, "processes");
	uint64_t bytes = field_number(record, "shmem_bytes");
	uint64_t mounts = 0;

	while (field_item(record, "mounts", mounts))
		mounts++;
	if (bytes)
		text_add(text, " up to %s of shared memory or tmpfs files%s",
			 size_word(bytes).str, mounts || processes ? ";" : "");
	if (mounts) {
		text_add(text, " %s, %s ",
			 count_word(mounts, "dead FUSE mount",
				    "dead FUSE mounts")
				 .str,
			 lead_in(mounts));
		add_mount(text, field_item(record, "mounts", 0));
	}
	if (processes) {
		text_add(text, "%s %s outside its cgroups, %s ",
			 mounts ? ";" : "",
			 count_word(processes, "process", "processes").str,
			 lead_in(processes));
		add_process(text, field_item(record, "escaped", 0));
	}
}

void leftover_describe(struct json_object *record, line_visitor_t *visit,
		       void *data)
{
	struct json_object *item;

	for (size_t i = 0; (item = field_item(record, "mounts", i)); i++) {
		struct text line = { 0 };

		text_add(&line, "the dead mount ");
		add_mount(&line, item);
		field_add_to(&line, item, "source", " of \"", "\"");
		visit(line.str, data);
	}
	for (size_t i = 0; (item = field_item(record, "escaped", i)); i++) {
		struct text line = { 0 };

		add_process(&line, item);
		field_add_to(&line, item, "cgroup", " in ", "");
		if (line.length)
			visit(line.str, data);
	}
}
