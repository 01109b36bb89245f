/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The escaped processes and the dead mounts of ended jobs. */
#include "common/cgroup/strays.h"

#include <inttypes.h>
#include <string.h>

#include "common/util/clock.h"
#include "common/util/ledger.h"
#include "common/util/text.h"

#define KIND "strays"

static void add_item(struct json_object *object, const char *key,
		     struct json_object *item)
{
	if (!json_object_object_get(object, key))
		event_set(object, key, json_object_new_array());
	event_append(json_object_object_get(object, key), item);
}

void strays_to_json(const struct strays *strays, struct json_object *object)
{
	if (strays->escapes.count)
		event_set_number(object, "processes", strays->escapes.count);
	for (size_t i = 0; i < MIN(strays->escapes.count, ESCAPES_NAMED); i++) {
		const struct escape *escape = &strays->escapes.named[i];
		struct json_object *item = json_object_new_object();

		event_set_number(item, "pid", (uint64_t)escape->pid);
		event_set_text(item, "command", escape->name);
		event_set_text(item, "cgroup", escape->cgroup);
		add_item(object, "escaped", item);
	}
	for (size_t i = 0; i < strays->mounts.count; i++) {
		const struct dead_mount *mount = &strays->mounts.named[i];
		struct json_object *item = json_object_new_object();

		event_set_text(item, "mount", mount->point);
		event_set_text(item, "fs_type", mount->type);
		event_set_text(item, "source", mount->source);
		event_set_number(item, "connection", mount->connection);
		event_set_number(item, "mounted_ms",
				 (uint64_t)mount->mounted_ms);
		add_item(object, "mounts", item);
	}
}

/* Its start time would tell it better from a later one, but that read can
 * block. */
static bool process_remains(struct json_object *item)
{
	pid_t pid = (pid_t)event_get_number(item, "pid");
	scoped_free char *content = NULL;
	struct proc_status status;
	char cgroups[4 * TEXT_SIZE];

	if (proc_status_read(pid, &status) < 0 || proc_is_dying(&status) ||
	    proc_read(pid, "cgroup", &content) < 0)
		return false;
	text_clean(cgroups, sizeof(cgroups), content, strlen(content));
	return strstr(cgroups, event_get_text(item, "cgroup"));
}

/* NULL if nothing does. */
static struct json_object *what_remains(struct json_object *entry)
{
	struct json_object *rest = json_object_new_object();
	struct json_object *item;
	struct event_source job;

	event_get_source(entry, &job);
	event_set_source(rest, &job);
	for (size_t i = 0; (item = event_get_item(entry, "escaped", i)); i++)
		if (process_remains(item))
			add_item(rest, "escaped", json_object_get(item));
	for (size_t i = 0; (item = event_get_item(entry, "mounts", i)); i++)
		if (dead_mount_remains(
			    event_get_number(item, "connection"),
			    (int64_t)event_get_number(item, "mounted_ms")))
			add_item(rest, "mounts", json_object_get(item));
	if (event_get_item(rest, "escaped", 0) ||
	    event_get_item(rest, "mounts", 0))
		return rest;
	json_object_put(rest);
	return NULL;
}

static void drop_known_mounts(struct dead_mounts *mounts,
			      struct json_object *known)
{
	struct json_object *item;

	for (size_t i = 0; (item = event_get_item(known, "mounts", i)); i++)
		for (size_t k = 0; k < mounts->count; k++)
			if (mounts->named[k].connection ==
			    event_get_number(item, "connection"))
				mounts->named[k] =
					mounts->named[--mounts->count];
}

void strays_enter(const char *spool_dir, const struct event_source *job,
		  struct strays *strays)
{
	scoped_json struct json_object *entries = ledger_read(spool_dir, KIND);
	struct json_object_iter at;
	struct json_object *entry;
	struct text name = { 0 };

	if (!entries)
		return;
	json_object_object_foreachC (entries, at) {
		scoped_json struct json_object *rest = what_remains(at.val);

		drop_known_mounts(&strays->mounts, rest);
		if (!rest)
			ledger_remove(spool_dir, at.key);
	}
	if (!strays->escapes.count && !strays->mounts.count)
		return;
	entry = json_object_new_object();
	event_set_source(entry, job);
	strays_to_json(strays, entry);
	text_add(&name, KIND ".%u.%" PRId64, job->job_id, clock_wall_ms());
	ledger_put(spool_dir, name.str, entry);
	ledger_trim(spool_dir, KIND);
}

struct json_object *strays_remaining(const char *spool_dir)
{
	scoped_json struct json_object *entries = ledger_read(spool_dir, KIND);
	struct json_object *jobs = json_object_new_array();
	struct json_object_iter at;

	if (!entries)
		return jobs;
	json_object_object_foreachC (entries, at)
		event_append(jobs, what_remains(at.val));
	return jobs;
}
