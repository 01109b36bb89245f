/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The escaped processes and the dead mounts of ended jobs. */
#include "common/leftovers/remaining.h"

#include <inttypes.h>
#include <string.h>

#include "common/evidence/connections.h"
#include "common/leftovers/ledger.h"
#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "common/util/text.h"

/*
 * A process is taken to be the same one if it has the same pid and its "cgroup"
 * file still contains the recorded text, as it does in a cgroup below the
 * recorded one too. Its start time would be better proof, but reading that can
 * block.
 */
static bool process_remains(struct json_object *item)
{
	pid_t pid = (pid_t)field_number(item, "pid");
	scoped_free char *content = NULL;
	struct proc_status status;
	char cgroups[4 * TEXT_SIZE];

	if (proc_status_read(pid, &status) < 0 || proc_is_dying(&status) ||
	    proc_read(pid, "cgroup", &content) < 0)
		return false;
	text_clean(cgroups, sizeof(cgroups), content, strlen(content));
	return strstr(cgroups, field_text(item, "cgroup"));
}

/* Connection numbers are reused, so the time of the mount must match too. */
static bool mount_remains(struct json_object *item)
{
	struct stat status;
	const int64_t mounted_ms = connection_fuse_mounted_ms(
		field_number(item, "connection"), &status);

	return mounted_ms == (int64_t)field_number(item, "mounted_ms");
}

struct json_object *remaining_of(struct json_object *entry)
{
	struct json_object *rest = json_object_new_object();
	struct json_object *item;
	struct event_source job;

	event_get_source(entry, &job);
	event_set_source(rest, &job);
	for (size_t i = 0; (item = field_item(entry, "escaped", i)); i++)
		if (process_remains(item))
			field_append(rest, "escaped", json_object_get(item));
	for (size_t i = 0; (item = field_item(entry, "mounts", i)); i++)
		if (mount_remains(item))
			field_append(rest, "mounts", json_object_get(item));
	if (field_item(rest, "escaped", 0) || field_item(rest, "mounts", 0))
		return rest;
	json_object_put(rest);
	return NULL;
}

struct json_object *remaining_list(const char *spool_dir)
{
	scoped_json struct json_object *entries =
		ledger_read(spool_dir, REMAINING_KIND);
	struct json_object *jobs = json_object_new_array();
	struct json_object_iter at;

	if (!entries)
		return jobs;
	json_object_object_foreachC (entries, at)
		array_append(jobs, remaining_of(at.val));
	return jobs;
}
