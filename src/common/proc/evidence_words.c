/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence, in words and in JSON. */
#include "common/proc/evidence_words.h"

#include <string.h>

/* A node's reason has to stay readable. */
#define VERDICT_SERVERS_MAX 3

void evidence_add_summary(struct text *text, const struct evidence_group *group)
{
	text_add(text, "pid %d (%s), state %c", group->status.tgid,
		 group->status.name, group->status.state);
	if (*group->wchan)
		text_add(text, " in %s", group->wchan);
}

/* What follows the dot in a FUSE mount's type is its user's text. */
static void add_source(struct text *text, const struct hung_mount *mount)
{
	text_add(text, "%.*s", (int)strcspn(mount->fs_type, "."),
		 mount->fs_type);
	if (*mount->server)
		text_add(text, " from %s", mount->server);
}

/* Once for each server, leaving out the types that the stack rules out. */
static void add_silent(struct text *text, const struct silent_mounts *silent,
		       const char *type)
{
	size_t named = 0;

	for (size_t i = 0; i < silent->count; i++) {
		const struct hung_mount *mount = &silent->list[i];

		if ((type && !text_starts(mount->fs_type, type)) ||
		    (i && *mount->server &&
		     !strcmp(mount->server, silent->list[i - 1].server)))
			continue;
		text_add(text, named ? ", " : "; no answer on ");
		if (named++ == VERDICT_SERVERS_MAX) {
			text_add(text, "...");
			return;
		}
		add_source(text, mount);
	}
}

void evidence_add_verdict(struct text *text, const struct evidence *evidence)
{
	const struct evidence_group *first = &evidence->groups[0];
	const struct stack_reading *reading = &first->reading;

	if (first->cause != CAUSE_UNKNOWN)
		text_add(text, "; looks like %s", cause_words(first->cause));
	else if (*reading->module)
		text_add(text, "; in module %s", reading->module);
	if (*first->finding.waiting_on.fs_type) {
		text_add(text, "; waiting on ");
		add_source(text, &first->finding.waiting_on);
	} else if (reading->fs_type || reading->page_wait || reading->syncing ||
		   (first->cause == CAUSE_UNKNOWN && !*reading->module)) {
		add_silent(text, &evidence->silent, reading->fs_type);
	}
}

void evidence_add_mount(struct text *text, const struct hung_mount *mount)
{
	if (*mount->mount)
		text_add(text, "mount \"%s\"", mount->mount);
	else
		text_add(text, "one of several mounts");
	text_add(text, " (%s)", mount->fs_type);
	if (*mount->server)
		text_add(text, " from %s", mount->server);
}

/* The mount that the thread waits on, or else that of its system call. */
static struct hung_mount mount_of(const struct evidence_group *group)
{
	struct hung_mount mount = group->finding.waiting_on;

	if (*mount.fs_type)
		return mount;
	text_copy(mount.mount, sizeof(mount.mount), group->point.mount);
	text_copy(mount.fs_type, sizeof(mount.fs_type), group->point.fs_type);
	return mount;
}

void evidence_add_details(struct text *text, const struct evidence_group *group)
{
	const struct waitpoint *point = &group->point;
	struct hung_mount mount = mount_of(group);

	evidence_add_summary(text, group);
	if (group->tid != group->status.tgid)
		text_add(text, ", thread %d", group->tid);
	text_add(text, ", uid %u", group->status.uid);
	if (point->exiting)
		text_add(text, ", exiting");
	if (*point->syscall)
		text_add(text, ", system call %s", point->syscall);
	if (*point->file)
		text_add(text, " on \"%s\"", point->file);
	if (*mount.fs_type) {
		text_add(text, *group->finding.waiting_on.fs_type ?
				       ", waiting on " :
				       ", ");
		evidence_add_mount(text, &mount);
	}
	text_add(text, "; looks like %s", cause_words(group->cause));
	if (group->cause == CAUSE_UNKNOWN && *group->reading.module)
		text_add(text, ", in module %s", group->reading.module);
	if (group->threads == 1)
		return;
	text_add(text, "; %zu threads alike, in pids", group->threads);
	for (size_t i = 0; i < group->pid_count; i++)
		text_add(text, " %d", group->pids[i]);
	if (group->pid_count == EVIDENCE_PIDS && group->threads > EVIDENCE_PIDS)
		text_add(text, " ...");
}

static void set_mount(struct json_object *object,
		      const struct hung_mount *mount)
{
	event_set_text(object, "mount", mount->mount);
	event_set_text(object, "fs_type", mount->fs_type);
	event_set_text(object, "server", mount->server);
}

static struct json_object *silent_to_json(const struct silent_mounts *silent)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < silent->count; i++) {
		struct json_object *object = json_object_new_object();

		set_mount(object, &silent->list[i]);
		event_append(array, object);
	}
	return array;
}

static struct json_object *group_to_json(const struct evidence_group *group)
{
	struct json_object *object = json_object_new_object();
	struct json_object *pids = json_object_new_array();
	const char state[] = { group->status.state, '\0' };
	struct hung_mount mount = mount_of(group);

	for (size_t i = 0; i < group->pid_count; i++)
		event_append(pids, json_object_new_int(group->pids[i]));
	event_set_number(object, "threads", group->threads);
	event_set(object, "pids", pids);
	event_set_number(object, "tid", (uint64_t)group->tid);
	event_set_number(object, "uid", group->status.uid);
	event_set_text(object, "command", group->status.name);
	event_set_text(object, "state", state);
	event_set_text(object, "wchan", group->wchan);
	event_set_text(object, "cause", cause_name(group->cause));
	event_set_text(object, "module", group->reading.module);
	if (group->point.exiting)
		event_set_flag(object, "exiting", true);
	event_set_text(object, "syscall", group->point.syscall);
	event_set_text(object, "file", group->point.file);
	set_mount(object, &mount);
	if (*group->finding.waiting_on.fs_type)
		event_set_flag(object, "waiting_on", true);
	event_set_text(object, "stack", group->point.stack);
	return object;
}

void evidence_to_json(const struct evidence *evidence,
		      struct json_object *object)
{
	struct json_object *groups = json_object_new_array();

	for (size_t i = 0; i < evidence->group_count; i++)
		event_append(groups, group_to_json(&evidence->groups[i]));
	event_set_number(object, "processes", evidence->processes);
	event_set_number(object, "threads", evidence->threads);
	event_set(object, "stuck", groups);
	if (evidence->silent.count)
		event_set(object, "silent_mounts",
			  silent_to_json(&evidence->silent));
}
