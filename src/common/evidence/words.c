/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence in words. */
#include "common/evidence/words.h"

#include <inttypes.h>
#include <string.h>

/* The most silent servers that a node's reason names, to keep it readable. */
#define VERDICT_SERVERS_MAX 3

/*
 * Add a mount's type and server, as in "nfs4 from server1". The user chooses
 * what follows the dot in a type such as "fuse.sshfs", so that is cut off. A
 * FUSE mount's server is the name of some user's process, so is_private hides
 * it.
 */
static void add_source(struct text *text, const struct hung_mount *mount,
		       bool is_private)
{
	text_add(text, "%.*s", (int)strcspn(mount->fs_type, "."),
		 mount->fs_type);
	if (is_private && text_starts(mount->fs_type, "fuse"))
		return;
	if (*mount->server)
		text_add(text, " from %s", mount->server);
}

/*
 * Add the servers of the silent mounts. A server is not repeated for mounts
 * that follow each other. If type is not NULL, only mounts of that type count.
 */
static void add_silent(struct text *text, const struct silent_mounts *silent,
		       const char *type, bool is_private)
{
	size_t named = 0;

	for (size_t i = 0; i < silent->count; i++) {
		const struct hung_mount *mount = &silent->list[i];

		if (type && !text_starts(mount->fs_type, type))
			continue;
		if (i > 0 && *mount->server &&
		    !strcmp(mount->server, silent->list[i - 1].server))
			continue;
		text_add(text, named ? ", " : "; no answer on ");
		if (named++ == VERDICT_SERVERS_MAX) {
			text_add(text, "...");
			return;
		}
		add_source(text, mount, is_private);
	}
}

void evidence_add_reason(struct text *text, const struct evidence *evidence,
			 bool is_private)
{
	const struct evidence_group *first = &evidence->groups[0];
	const struct stack_reading *reading = &first->reading;

	text_add(text, "pid %d", first->status.tgid);
	if (!is_private)
		text_add(text, " (%s)", first->status.name);
	text_add(text, ", state %c", first->status.state);
	if (*first->wchan)
		text_add(text, " in %s", first->wchan);
	if (first->cause != CAUSE_UNKNOWN)
		text_add(text, "; looks like %s", cause_words(first->cause));
	else if (*reading->module)
		text_add(text, "; in module %s", reading->module);
	if (*first->finding.waiting_on.fs_type) {
		text_add(text, "; waiting on ");
		add_source(text, &first->finding.waiting_on, is_private);
	} else if (reading->fs_type || reading->page_wait || reading->syncing ||
		   (first->cause == CAUSE_UNKNOWN && !*reading->module)) {
		add_silent(text, &evidence->silent, reading->fs_type,
			   is_private);
	}
}

static int64_t pid_at(struct json_object *group, size_t index)
{
	return json_object_get_int64(field_item(group, "pids", index));
}

static void add_summary(struct text *text, struct json_object *group)
{
	if (pid_at(group, 0))
		text_add(text, "pid %" PRId64, pid_at(group, 0));
	else
		field_add_to(text, group, "tid", "thread ", "");
	field_add_to(text, group, "command", " (", ")");
	field_add_to(text, group, "state", ", state ", "");
	field_add_to(text, group, "wchan", " in ", "");
}

static void add_mount(struct text *text, struct json_object *mount)
{
	field_add_to(text, mount, "mount", "mount \"", "\"");
	if (!*field_text(mount, "mount"))
		text_add(text, "one of several mounts");
	field_add_to(text, mount, "fs_type", " (", ")");
	field_add_to(text, mount, "server", " from ", "");
}

static void add_alike(struct text *text, struct json_object *group)
{
	uint64_t threads = field_number(group, "threads");
	size_t named = 0;

	if (threads < 2)
		return;
	text_add(text, "; %" PRIu64 " threads alike, in pids", threads);
	for (; pid_at(group, named); named++)
		text_add(text, " %" PRId64, pid_at(group, named));
	if (named == EVIDENCE_PIDS && threads > named)
		text_add(text, " ...");
}

static struct text describe_group(struct json_object *group)
{
	enum cause cause = cause_named(field_text(group, "cause"));
	struct text text = { 0 };

	add_summary(&text, group);
	if (pid_at(group, 0) &&
	    (uint64_t)pid_at(group, 0) != field_number(group, "tid"))
		field_add_to(&text, group, "tid", ", thread ", "");
	field_add_to(&text, group, "uid", ", uid ", "");
	if (field_flag(group, "exiting"))
		text_add(&text, ", exiting");
	field_add_to(&text, group, "syscall", ", system call ", "");
	field_add_to(&text, group, "file", " on \"", "\"");
	if (*field_text(group, "fs_type")) {
		text_add(&text, field_flag(group, "waiting_on") ?
					", waiting on " :
					", ");
		add_mount(&text, group);
	}
	if (*field_text(group, "cause") || *field_text(group, "module"))
		text_add(&text, "; looks like %s", cause_words(cause));
	if (cause == CAUSE_UNKNOWN)
		field_add_to(&text, group, "module", ", in module ", "");
	add_alike(&text, group);
	return text;
}

void evidence_describe(struct json_object *evidence, line_visitor_t *visit,
		       void *data)
{
	uint64_t ungrouped = field_number(evidence, "threads");
	struct text line = { 0 };
	struct json_object *item;

	for (size_t i = 0; (item = field_item(evidence, "stuck", i)); i++) {
		struct text stack = { 0 };

		if (!json_object_is_type(item, json_type_object))
			continue;
		visit(describe_group(item).str, data);
		field_add_to(&stack, item, "tid", "stack of ", ": ");
		field_add_to(&stack, item, "stack", "", "");
		if (*field_text(item, "stack"))
			visit(stack.str, data);
		ungrouped = growth(field_number(item, "threads"), ungrouped);
	}
	text_add(&line, "%s waiting elsewhere",
		 count_word(ungrouped, "more thread is", "more threads are")
			 .str);
	if (ungrouped)
		visit(line.str, data);
	for (size_t i = 0; (item = field_item(evidence, "silent_mounts", i));
	     i++) {
		line.length = 0;
		add_mount(&line, item);
		text_add(&line, " does not answer");
		visit(line.str, data);
	}
}
