/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence as the event record and the command have it. */
#include "common/proc/evidence_json.h"

static struct json_object *group_to_json(const struct evidence_group *group)
{
	struct json_object *object = json_object_new_object();
	struct json_object *pids = json_object_new_array();
	const char state[] = { group->status.state, '\0' };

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
	event_set_text(object, "syscall", group->point.syscall);
	event_set_text(object, "file", group->point.file);
	event_set_text(object, "mount", group->point.mount);
	event_set_text(object, "fs_type", group->point.fs_type);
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
}
