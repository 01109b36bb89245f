/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which files the records come from. */
#include "cli/log/sources.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/node/node.h"
#include "cli/print/output.h"
#include "cli/util/must.h"

/* The live log, or one of its rotated files. */
struct sibling {
	char *path;
	time_t written; /* logrotate keeps this when it packs a file */
};

struct siblings {
	struct sibling *files;
	size_t count;
};

/*
 * Whether logrotate may have added this suffix to the log's name, as it does
 * ".1", ".2.gz", "-20260101" or "-2026-01-01.zst". "" is the live log.
 */
static bool is_rotation(const char *suffix)
{
	static const char *const endings[] = { "", ".gz", ".xz", ".zst",
					       ".bz2" };

	if (*suffix == '.' || *suffix == '-') {
		size_t stamp_length = strspn(suffix + 1, "0123456789-_");

		if (stamp_length)
			suffix += 1 + stamp_length;
	}
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (!strcmp(suffix, endings[i]))
			return true;
	return false;
}

/* Oldest first. Of two files with the same time, ".2" is older than ".1". */
static int by_age(const void *left, const void *right)
{
	const struct sibling *a = left;
	const struct sibling *b = right;

	if (a->written != b->written)
		return a->written < b->written ? -1 : 1;
	return strverscmp(b->path, a->path);
}

static int find_siblings(const char *log, struct siblings *found)
{
	const char *slash = strrchr(log, '/');
	const char *name = slash ? slash + 1 : log;
	scoped_free char *folder =
		slash ? must(strndup(log, (size_t)(name - log))) : NULL;
	scoped_closedir DIR *dir = opendir(folder ? folder : ".");
	const struct dirent *entry;

	if (!dir)
		return last_error();
	while ((entry = readdir(dir))) {
		const char *suffix = text_after(entry->d_name, name);
		struct stat status;

		if (!suffix || !is_rotation(suffix))
			continue;
		if (fstatat(dirfd(dir), entry->d_name, &status, 0) < 0 ||
		    !S_ISREG(status.st_mode))
			continue;
		found->files = must_grow(found->files, found->count,
					 sizeof(*found->files));
		found->files[found->count++] = (struct sibling){
			.path = must_print("%s%s", log, suffix),
			.written = status.st_mtime,
		};
	}
	if (found->count)
		qsort(found->files, found->count, sizeof(*found->files),
		      by_age);
	return 0;
}

/*
 * A node on which nothing has happened has no log, which is no failure. A
 * missing folder is one.
 */
static int read_log(struct reader *reader, const char *log)
{
	struct siblings found = { 0 };
	int rc = find_siblings(log, &found);

	if (rc < 0)
		complain("cannot look for %s: %s%s", log, error_word(rc).str,
			 rc == -EACCES ? "; run as root" : "");
	else if (!found.count)
		complain("nothing has been recorded in %s", log);
	for (size_t i = 0; i < found.count; i++) {
		keep_first_error(&rc,
				 reader_read_file(reader, found.files[i].path));
		free(found.files[i].path);
	}
	free(found.files);
	return rc;
}

static int read_own(struct reader *reader, const struct options *options)
{
	scoped_free struct node *node = node_create(options);

	if (node_read_conf(node) < 0 || node_read_settings(node) < 0) {
		complain("cannot tell where the event log is: %s. Name the "
			 "files to read.",
			 node->problem.str);
		return -ENOENT;
	}
	if (*node->event_log.str)
		return read_log(reader, node->event_log.str);
	complain("this node keeps no records, because EventLog=none");
	return -ENOENT;
}

int sources_read(struct reader *reader, const struct options *options,
		 char *const *files)
{
	int rc = 0;

	reader->selection = &options->selection;
	if (!*files)
		rc = read_own(reader, options);
	for (; *files; files++)
		keep_first_error(&rc, reader_read_file(reader, *files));
	if (!reader->skipped)
		return rc;
	if (reader->records) {
		complain("skipped %s: %s%s",
			 count_word(reader->skipped, "line", "lines").str,
			 reader->first_skipped.str,
			 reader->skipped > 1 ? ", for one" : "");
		return rc;
	}
	complain("no record could be read: %s", reader->first_skipped.str);
	return -EBADMSG;
}
