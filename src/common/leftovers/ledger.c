/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What jobs have left on this node. */
#include "common/leftovers/ledger.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/leftovers/thresholds.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

/*
 * Any job that has run on the node can have an entry of kind LEDGER_JOB. Those
 * entries have their own folder, so that they do not slow the reading of the
 * others. The test is by prefix, so no other kind may begin with "job".
 */
static struct text folder_of(const char *spool_dir, const char *kind_or_name)
{
	struct text path = { 0 };

	text_add(&path, "%s/cgroup2x.%s", spool_dir,
		 text_starts(kind_or_name, LEDGER_JOB) ? "jobs" : "left");
	return path;
}

static struct text locate(const char *spool_dir, const char *name)
{
	struct text path = folder_of(spool_dir, name);

	text_add(&path, "/%s", name);
	return path;
}

int ledger_put(const char *spool_dir, const char *name,
	       struct json_object *entry)
{
	const struct text dir = folder_of(spool_dir, name);
	scoped_close int dir_fd = -EBADF;
	const char *content;
	int rc;

	if (!json_object_object_get(entry, "noted_ms"))
		field_set_number(entry, "noted_ms", (uint64_t)clock_wall_ms());
	content = entry ? json_object_to_json_string(entry) : NULL;
	mkdir(dir.str, 0700);
	dir_fd = dir_open(AT_FDCWD, dir.str);
	rc = content ? file_replace(dir_fd, name, content, 0600) : -ENOMEM;
	json_object_put(entry);
	return rc;
}

bool ledger_has(const char *spool_dir, const char *name)
{
	return access(locate(spool_dir, name).str, F_OK) == 0;
}

void ledger_remove(const char *spool_dir, const char *name)
{
	unlink(locate(spool_dir, name).str);
}

struct json_object *ledger_read(const char *spool_dir, const char *kind)
{
	scoped_closedir DIR *dir = opendir(folder_of(spool_dir, kind).str);
	struct json_object *entries = json_object_new_object();
	const struct dirent *file;

	while (dir && (file = readdir(dir))) {
		scoped_free char *content = NULL;

		if (text_after(text_after(file->d_name, kind), ".") &&
		    file_read(dirfd(dir), file->d_name, &content) == 0)
			field_set(entries, file->d_name,
				  json_tokener_parse(content));
	}
	return entries;
}

void ledger_trim(const char *spool_dir, const char *kind)
{
	scoped_json struct json_object *entries = ledger_read(spool_dir, kind);
	struct json_object_iter at;

	while (entries &&
	       json_object_object_length(entries) > LEDGER_ENTRIES_MAX) {
		uint64_t oldest_ms = UINT64_MAX;
		const char *oldest = "";

		json_object_object_foreachC (entries, at) {
			if (field_number(at.val, "noted_ms") >= oldest_ms)
				continue;
			oldest_ms = field_number(at.val, "noted_ms");
			oldest = at.key;
		}
		ledger_remove(spool_dir, oldest);
		json_object_object_del(entries, oldest);
	}
}
