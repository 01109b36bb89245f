/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence as JSON. */
#include "common/evidence/record.h"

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

static void set_mount(struct json_object *object,
		      const struct hung_mount *mount)
{
	field_set_text(object, "mount", mount->mount);
	field_set_text(object, "fs_type", mount->fs_type);
	field_set_text(object, "server", mount->server);
	if (mount->connection)
		field_set_number(object, "connection", mount->connection);
}

struct json_object *silent_mounts_to_json(const struct silent_mounts *silent)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < silent->count; i++) {
		struct json_object *object = json_object_new_object();

		set_mount(object, &silent->list[i]);
		array_append(array, object);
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
		array_append(pids, json_object_new_int(group->pids[i]));
	field_set_number(object, "threads", group->threads);
	field_set(object, "pids", pids);
	field_set_number(object, "tid", (uint64_t)group->tid);
	field_set_number(object, "uid", group->status.uid);
	field_set_text(object, "command", group->status.name);
	field_set_text(object, "state", state);
	field_set_text(object, "wchan", group->wchan);
	field_set_text(object, "cause", cause_name(group->cause));
	field_set_text(object, "module", group->reading.module);
	if (group->point.exiting)
		field_set_flag(object, "exiting", true);
	field_set_text(object, "syscall", group->point.syscall);
	field_set_text(object, "file", group->point.file);
	set_mount(object, &mount);
	if (*group->finding.waiting_on.fs_type)
		field_set_flag(object, "waiting_on", true);
	field_set_text(object, "stack", group->point.stack);
	return object;
}

void evidence_to_json(const struct evidence *evidence,
		      struct json_object *object)
{
	struct json_object *groups = json_object_new_array();

	for (size_t i = 0; i < evidence->group_count; i++)
		array_append(groups, group_to_json(&evidence->groups[i]));
	field_set_number(object, "processes", evidence->processes);
	field_set_number(object, "threads", evidence->threads);
	field_set(object, "stuck", groups);
	if (evidence->silent.count)
		field_set(object, "silent_mounts",
			  silent_mounts_to_json(&evidence->silent));
}
