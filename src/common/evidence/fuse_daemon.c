/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The process that serves a FUSE mount. */
#include "common/evidence/fuse_daemon.h"

#include <fcntl.h>
#include <string.h>

#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define FUSE_DEVICE "/dev/fuse"

/* What ties a holder of the device to a mount, from the weakest up. */
enum tie {
	ORIGIN_NOT_KNOWN,
	TIE_NO_OTHER, /* no other mount, or no other user, that it could serve
		       */
	TIE_ARGUMENT, /* its command line has the mount point */
	TIE_KERNEL, /* fdinfo names the connection, from Linux 6.16 */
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

/* Root's daemons often change their user, so root as the owner says nothing. */
static enum tie tie_of_holder(int proc_fd, const struct mount_entry *mount,
			      bool only)
{
	struct proc_status status;

	if (proc_status_at(proc_fd, &status) < 0)
		return ORIGIN_NOT_KNOWN;
	if (!only && status.uid && mount->owner && status.uid != mount->owner)
		return ORIGIN_NOT_KNOWN;
	if (has_argument(proc_fd, mount->point))
		return TIE_ARGUMENT;
	return only || (mount->owner && status.uid == mount->owner) ?
		       TIE_NO_OTHER :
		       ORIGIN_NOT_KNOWN;
}

/* Links are only read: to follow one would touch the file system behind it. */
static enum tie tie_of(int proc_fd, const struct mount_entry *mount, bool only)
{
	scoped_close int fds_fd = dir_open(proc_fd, "fd");
	scoped_closedir DIR *fds = dir_list(fds_fd);
	const struct dirent *entry;

	/* cppcheck-suppress readdirCalled ; no stream is shared */
	while (fds && (entry = readdir(fds))) {
		char target[sizeof(FUSE_DEVICE) + 1] = "";
		struct text info = { 0 };
		uint64_t number = 0;

		if (readlinkat(fds_fd, entry->d_name, target,
			       sizeof(target) - 1) < 0 ||
		    strcmp(target, FUSE_DEVICE) != 0)
			continue;
		text_add(&info, "fdinfo/%s", entry->d_name);
		if (file_read_key(proc_fd, info.str,
				  "fuse_connection:", &number) < 0)
			return tie_of_holder(proc_fd, mount, only);
		if (mountinfo_device(number) == mount->device)
			return TIE_KERNEL;
	}
	return ORIGIN_NOT_KNOWN;
}

pid_t fuse_daemon_find(int top_fd, const struct mount_entry *mount, bool only)
{
	scoped_closedir DIR *top = dir_list(top_fd);
	enum tie best = ORIGIN_NOT_KNOWN;
	pid_t daemon = 0;
	const char *name;

	while ((name = dir_next(top))) {
		pid_t pid = 0;
		scoped_close int proc_fd =
			text_pid(name, &pid) ? dir_open(top_fd, name) : -EBADF;
		enum tie tie = proc_fd < 0 ? ORIGIN_NOT_KNOWN :
					     tie_of(proc_fd, mount, only);

		if (tie >= best)
			daemon = tie > best ? pid : 0;
		best = MAX(best, tie);
	}
	return daemon;
}
