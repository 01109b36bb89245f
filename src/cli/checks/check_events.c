/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The checks of where event records go: EventLog and EventProgram. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/checks/checks.h"
#include "cli/thresholds.h"
#include "cli/util/must.h"
#include "common/proc/mountinfo.h"
#include "common/util/async_call.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/trusted_path.h"

#define LINKS_MAX 40

struct program_look {
	char path[SETTING_PATH_SIZE];
	struct text problem;
};

static bool is_local(const struct mount_entry *mount)
{
	static const char *const types[] = { "btrfs", "ext2",	"ext3",
					     "ext4",  "f2fs",	"overlay",
					     "ramfs", "rootfs", "squashfs",
					     "tmpfs", "xfs",	"zfs" };

	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (!strcmp(mount->type, types[i]))
			return true;
	return false;
}

static void cut_last_name(struct text *path)
{
	const char *slash = strrchr(path->str, '/');

	path->length = slash ? (size_t)(slash - path->str) : 0;
	path->str[path->length] = '\0';
}

/*
 * Find the mount that the path in rest leads to. realpath() will not do, since
 * it would block on a hung file system. The path is walked name by name, and
 * only links on local disks are read.
 */
static bool find_mount(const char *mounts, struct text rest,
		       struct mount_entry *mount)
{
	struct text path = { 0 };
	const char *at = rest.str;

	for (int links = 0; *(at += strspn(at, "/")) && links < LINKS_MAX;) {
		struct text name = { 0 };
		char target[TEXT_SIZE] = "";
		struct text onward = { 0 };

		text_add(&name, "%.*s", (int)strcspn(at, "/"), at);
		at += name.length;
		if (!strcmp(name.str, ".."))
			cut_last_name(&path);
		else if (strcmp(name.str, ".") != 0)
			text_add(&path, "/%s", name.str);
		if (!mountinfo_find(mounts, 0, path.str, mount) ||
		    !is_local(mount))
			continue;
		/* This fails for any name that is not a link. */
		if (readlink(path.str, target, sizeof(target) - 1) < 0)
			continue;
		links++;
		cut_last_name(&path);
		if (*target == '/')
			path = (struct text){ 0 };
		text_add(&onward, "%s%s", target, at);
		rest = onward;
		at = rest.str;
	}
	return mountinfo_find(mounts, 0, path.str, mount);
}

static void check_log(const struct node *node, struct findings *findings)
{
	scoped_free char *mounts = NULL;
	struct mount_entry mount;

	if (!node->event_log.length)
		return;
	if (file_read(AT_FDCWD, "/proc/self/mountinfo", &mounts) < 0)
		return;
	if (!find_mount(mounts, node->event_log, &mount) || is_local(&mount))
		return;
	text_add(findings_add(findings, "event_log", SEVERITY_WARNING,
			      "%s is on %s (%s), which is not known as a local "
			      "disk: if that hangs, so does each slurmstepd "
			      "that has a record to write",
			      node->event_log.str, mount.point, mount.type),
		 "Set EventLog to a file on a local disk; EventProgram can "
		 "forward the records");
}

static bool is_executable_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	       (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH));
}

/* This runs in a thread, since the program may be on a hung file system. */
static void look_at_program(void *data)
{
	struct program_look *look = data;
	scoped_free char *path = NULL;

	if (trusted_path(look->path, 0, &path, &look->problem) != 0)
		return;
	if (!is_executable_file(path))
		text_add(&look->problem, "%s is not an executable file", path);
}

static void check_program(const char *path, struct findings *findings)
{
	const char *check = "event_program";
	struct program_look *look = must(calloc(1, sizeof(*look)));
	struct async_call *async = NULL;
	int rc;

	text_copy(look->path, sizeof(look->path), path);
	rc = async_call_start(&async, look_at_program, free, look);
	if (rc < 0)
		free(look);
	if (rc < 0 || !async_call_wait(async, clock_now_ms() + COMMAND_READ_MS))
		text_add(findings_add(findings, check, SEVERITY_WARNING,
				      "could not look at %s within %s: a file "
				      "system may be hung",
				      path, span_word(COMMAND_READ_MS).str),
			 "Keep EventProgram on a local disk");
	else if (look->problem.length)
		text_add(findings_add(findings, check, SEVERITY_WARNING,
				      "EventProgram will not be run: %s",
				      look->problem.str),
			 "Make %s an executable file, and let only root write "
			 "to it and to the folders above it",
			 path);
	else
		findings_add(findings, check, SEVERITY_OK,
			     "only root can change %s", path);
	async_call_drop(async);
}

void check_events(const struct node *node, struct findings *findings)
{
	check_log(node, findings);
	if (strcmp(node->settings.event_program, "none") != 0)
		check_program(node->settings.event_program, findings);
}
