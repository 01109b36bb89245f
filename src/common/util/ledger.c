/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What jobs have left on this node. */
#include "common/util/ledger.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/thresholds.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

static struct text locate(const char *spool_dir, const char *name)
{
	struct text path = { 0 };

	text_add(&path, "%s/cgroup2x.left/%s", spool_dir, name);
	return path;
}

static int write_file(const char *path, const char *content)
{
	scoped_close int fd = file_open(
		AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);

	return fd < 0 ? fd : fd_write_all(fd, content, strlen(content));
}

int ledger_put(const char *spool_dir, const char *name,
	       struct json_object *entry)
{
	struct text draft = locate(spool_dir, "draft-");
	const char *content;
	int rc;

	if (!json_object_object_get(entry, "noted_ms"))
		event_set_number(entry, "noted_ms", (uint64_t)clock_wall_ms());
	content = entry ? json_object_to_json_string(entry) : NULL;
	text_add(&draft, "%s-%d", name, getpid());
	mkdir(locate(spool_dir, "").str, 0700);
	rc = content ? write_file(draft.str, content) : -ENOMEM;
	if (rc == 0 && rename(draft.str, locate(spool_dir, name).str) < 0)
		rc = last_error();
	if (rc < 0)
		unlink(draft.str);
	json_object_put(entry);
	return rc;
}

void ledger_remove(const char *spool_dir, const char *name)
{
	unlink(locate(spool_dir, name).str);
}

struct json_object *ledger_read(const char *spool_dir, const char *kind)
{
	scoped_closedir DIR *dir = opendir(locate(spool_dir, "").str);
	struct json_object *entries = json_object_new_object();
	const struct dirent *file;

	while (dir && (file = readdir(dir))) {
		scoped_free char *content = NULL;

		if (text_after(text_after(file->d_name, kind), ".") &&
		    file_read(dirfd(dir), file->d_name, &content) == 0)
			event_set(entries, file->d_name,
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
			if (event_get_number(at.val, "noted_ms") >= oldest_ms)
				continue;
			oldest_ms = event_get_number(at.val, "noted_ms");
			oldest = at.key;
		}
		ledger_remove(spool_dir, oldest);
		json_object_object_del(entries, oldest);
	}
}
