/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The process that serves a FUSE mount. */
#include "common/evidence/fuse_daemon.h"

#include <fcntl.h>
#include <string.h>

#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define FUSE_DEVICE "/dev/fuse"

/*
 * Why a process that has /dev/fuse open may be a mount's daemon. A greater
 * value is stronger evidence.
 */
enum match {
	MATCH_NONE,
	/* There is one FUSE connection, or the process is the mount owner's. */
	MATCH_WEAK,
	MATCH_ARGUMENT, /* its command line has the mount point */
	MATCH_KERNEL, /* fdinfo names the connection, from Linux 6.16 */
};

static bool has_argument(int proc_fd, const char *wanted)
{
	scoped_close int fd = file_open(proc_fd, "cmdline", O_RDONLY);
	char line[PATH_MAX] = "";
	ssize_t length = pread(fd, line, sizeof(line) - 1, 0);

	for (ssize_t at = 0; at < length; at += (ssize_t)strlen(line + at) + 1)
		if (!strcmp(line + at, wanted))
			return true;
	return false;
}

/*
 * Guess from the process's user and command line, where the kernel does not
 * name the connection. If the node has several connections, one user's process
 * is not taken to serve another user's mount. Root on either side proves
 * nothing, since root's daemons often change their user.
 */
static enum match guess_match(int proc_fd, const struct mount_entry *mount,
			      bool is_only_connection)
{
	struct proc_status status;

	if (proc_status_at(proc_fd, &status) < 0)
		return MATCH_NONE;
	if (!is_only_connection && status.uid && mount->owner &&
	    status.uid != mount->owner)
		return MATCH_NONE;
	if (has_argument(proc_fd, mount->point))
		return MATCH_ARGUMENT;
	if (is_only_connection || (mount->owner && status.uid == mount->owner))
		return MATCH_WEAK;
	return MATCH_NONE;
}

/*
 * The name of the next descriptor that is open on /dev/fuse, or NULL. Each link
 * is read and never followed, since that would touch the file system behind it.
 */
static const char *next_device(DIR *fds)
{
	const struct dirent *entry;

	/* cppcheck-suppress readdirCalled ; no stream is shared */
	while (fds && (entry = readdir(fds))) {
		char target[sizeof(FUSE_DEVICE) + 1] = "";

		if (readlinkat(dirfd(fds), entry->d_name, target,
			       sizeof(target) - 1) >= 0 &&
		    !strcmp(target, FUSE_DEVICE))
			return entry->d_name;
	}
	return NULL;
}

static DIR *list_descriptors(int proc_fd)
{
	scoped_close int fd = dir_open(proc_fd, "fd");

	return dir_list(fd);
}

static enum match match_of(pid_t pid, const struct mount_entry *mount,
			   bool is_only_connection)
{
	scoped_close int proc_fd = proc_open(pid);
	scoped_closedir DIR *fds = list_descriptors(proc_fd);
	const char *name;

	while ((name = next_device(fds))) {
		struct text info = { 0 };
		uint64_t number = 0;

		text_add(&info, "fdinfo/%s", name);
		if (file_read_key(proc_fd, info.str,
				  "fuse_connection:", &number) < 0)
			return guess_match(proc_fd, mount, is_only_connection);
		if (mountinfo_device(number) == mount->device)
			return MATCH_KERNEL;
	}
	return MATCH_NONE;
}

static void list_holders(struct pidlist *holders)
{
	scoped_pidlist struct pidlist all = { 0 };

	proc_all(&all);
	for (size_t i = 0; i < all.count; i++) {
		scoped_close int proc_fd = proc_open(all.pids[i]);
		scoped_closedir DIR *fds = list_descriptors(proc_fd);

		if (next_device(fds))
			pidlist_add(holders, all.pids[i]);
	}
}

pid_t fuse_daemon_find(struct look_cache *cache,
		       const struct mount_entry *mount, bool is_only_connection)
{
	const struct pidlist *holders = &cache->fuse_holders;
	enum match best = MATCH_NONE;
	pid_t daemon = 0;

	if (!cache->has_fuse_holders)
		list_holders(&cache->fuse_holders);
	cache->has_fuse_holders = true;
	for (size_t i = 0; i < holders->count; i++) {
		const enum match match =
			match_of(holders->pids[i], mount, is_only_connection);

		if (match > best) {
			best = match;
			daemon = holders->pids[i];
		} else if (match == best) {
			daemon = 0;
		}
	}
	return daemon;
}
