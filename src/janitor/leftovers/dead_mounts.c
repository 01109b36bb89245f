/* SPDX-License-Identifier: GPL-2.0-or-later */
/* FUSE mounts whose daemon has gone. */
#include "janitor/leftovers/dead_mounts.h"

#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include "common/evidence/connections.h"
#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/program.h"
#include "common/util/text.h"
#include "janitor/leftovers/thresholds.h"

/* Whether span selects the connection. This also fills in connection_dir. */
static bool is_candidate(uint64_t connection, const struct mount_span *span,
			 struct stat *connection_dir)
{
	int64_t mounted_ms =
		connection_fuse_mounted_ms(connection, connection_dir);

	if (mounted_ms < 0)
		return false;
	return mounted_ms >= span->since_ms && mounted_ms <= span->until_ms &&
	       connection_dir->st_uid == span->uid;
}

bool dead_mounts_are_possible(const struct mount_span *span)
{
	scoped_closedir DIR *dir = opendir(FUSE_CONNECTIONS);
	uint64_t connection = 0;
	struct stat connection_dir;
	const char *name;

	while ((name = dir_next(dir)))
		if (text_number(name, 10, &connection) &&
		    is_candidate(connection, span, &connection_dir))
			return true;
	return false;
}

/*
 * A connection on which requests wait is not dead, and need not be probed. It
 * may well be hung, and a probe would then hang too.
 */
static bool has_requests(uint64_t connection)
{
	struct text path = { 0 };
	scoped_close int fd = -EBADF;

	text_add(&path, FUSE_CONNECTIONS "/%" PRIu64, connection);
	fd = dir_open(AT_FDCWD, path.str);
	return connection_fuse_waiting(fd) > 0;
}

/*
 * Ask for the mount's free space, and return 0 or the errno. This runs in a
 * process of its own, which takes on the owner's ids because FUSE passes on
 * only the owner's requests.
 *
 * The mount point is opened first, as root, because the path to it may need one
 * of the owner's other groups. If root cannot open it, as on NFS with root
 * squashing, the path is tried as the owner.
 */
static int probe(const char *point, const struct stat *owner)
{
	int fd = file_open(AT_FDCWD, point, O_PATH);
	struct statfs unused;
	int rc;

	if (setgroups(0, NULL) < 0 || setgid(owner->st_gid) < 0 ||
	    setuid(owner->st_uid) < 0)
		return EPERM;
	if (fd >= 0)
		rc = fstatfs(fd, &unused);
	else
		rc = statfs(point, &unused);
	return rc < 0 ? errno : 0;
}

/*
 * Probe the mount in a child process. A probe that is late is sent SIGKILL but
 * is not waited for, because SIGKILL cannot end a request that the FUSE daemon
 * has read and not answered.
 */
static bool is_disconnected(const char *point, const struct stat *owner,
			    int64_t until_ms)
{
	int status = 0;
	pid_t child = fork();

	if (child == 0)
		_exit(probe(point, owner));
	if (child > 0 && program_wait(child, &status, until_ms) == -ETIMEDOUT)
		kill(child, SIGKILL);
	return WIFEXITED(status) && WEXITSTATUS(status) == ENOTCONN;
}

static bool is_listed(const struct dead_mounts *dead, uint64_t connection)
{
	for (size_t i = 0; i < dead->count; i++)
		if (dead->named[i].connection == connection)
			return true;
	return false;
}

void dead_mounts_find(const struct mount_span *span, struct dead_mounts *dead)
{
	/*
	 * All mounts share one time limit. The first late probe thus ends the
	 * search, which matters because each late probe may be stuck for ever.
	 */
	const int64_t until_ms = clock_now_ms() + MOUNT_PROBE_MS;
	scoped_free char *content = NULL;
	struct mount_entry entry;
	struct stat connection_dir;

	*dead = (struct dead_mounts){ 0 };
	if (proc_read(getpid(), "mountinfo", &content) < 0)
		return;
	for (const char *at = content; dead->count < DEAD_MOUNTS_NAMED &&
				       clock_now_ms() < until_ms &&
				       mountinfo_next(&at, &entry);) {
		struct dead_mount *mount = &dead->named[dead->count];
		/* A FUSE connection is named after its device number. */
		uint64_t connection = minor(entry.device);
		bool is_fuse = major(entry.device) == 0 &&
			       text_starts(entry.type, "fuse");

		if (!is_fuse || is_listed(dead, connection))
			continue;
		if (!is_candidate(connection, span, &connection_dir))
			continue;
		if (has_requests(connection))
			continue;
		/* This forks a probe, and waits for its answer. */
		if (!is_disconnected(entry.point, &connection_dir, until_ms))
			continue;
		mount->connection = connection;
		mount->mounted_ms =
			connection_fuse_mounted_ms(connection, &connection_dir);
		text_clean(mount->point, sizeof(mount->point), entry.point,
			   strlen(entry.point));
		text_clean(mount->type, sizeof(mount->type), entry.type,
			   strlen(entry.type));
		text_clean(mount->source, sizeof(mount->source), entry.source,
			   strlen(entry.source));
		dead->count++;
	}
}
