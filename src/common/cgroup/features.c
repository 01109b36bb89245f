/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The optional kernel features that we use, and their probes. */
#include "common/cgroup/features.h"

#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define USE_V2 "Boot with systemd.unified_cgroup_hierarchy=1"

static const struct feature_info infos[FEATURE_COUNT] = {
	[FEATURE_KILL] = { .key = "cgroup_kill",
			   "cgroup.kill",
			   "a step is frozen and its processes are killed one "
			   "by one",
			   USE_V2 ", on Linux 5.14 or later" },
	[FEATURE_EVENTS] = { .key = "cgroup_events",
			     "cgroup.events",
			     "the wait sleeps on a pidfd, or polls",
			     USE_V2 },
	[FEATURE_PIDFD] = { .key = "pidfd",
			    "pidfds",
			    "signals go by pid, just after a check of its "
			    "cgroup",
			    "Use Linux 5.3 or later" },
	[FEATURE_NOTES] = { .key = "cgroup_xattr",
			    "extended attributes on cgroups",
			    "the janitor does not learn of a stuck step while "
			    "its slurmstepd is well",
			    "Run slurmd with CAP_SYS_ADMIN, and jobs without "
			    "CLONE_NEWUSER",
			    true },
	[FEATURE_PAUSE] = { .key = "task_freezer",
			    "a freezer for each task",
			    "a storm is never slowed: escalate only ends it, "
			    "and backoff and throttle only warn",
			    "Use Linux 5.2 or later" },
	[FEATURE_OOM_GROUP] = { .key = "oom_group",
				"memory.oom.group",
				"under kill-step, a script can run on for a "
				"moment after the kill",
				USE_V2 },
	[FEATURE_KILLS_ADD_UP] = { .key = "hierarchical_events",
				   "OOM counters that add up towards the root",
				   "a kill for the node's shortage is told at "
				   "the next task exit, and a kill in a cgroup "
				   "that the job removes at once can be missed",
				   USE_V2 ", and mount it without "
					  "memory_localevents" },
	[FEATURE_PEAK] = { .key = "memory_peak",
			   "memory.peak",
			   "messages give no peak",
			   "Use Linux 5.19 or later" },
	[FEATURE_PSI] = { .key = "psi",
			  "pressure stall information",
			  "thrashing is judged by fault counters alone",
			  USE_V2 " and psi=1" },
	[FEATURE_PIDS] = { .key = "pids",
			   "the pids controller of cgroup v2",
			   "PidsPerCpu has no effect",
			   USE_V2 ", and delegate pids to a container" },
	[FEATURE_KMSG] = { .key = "kmsg",
			   "a readable /dev/kmsg",
			   "OOM victims are not named",
			   "Run slurmd with CAP_SYSLOG and /dev/kmsg, and "
			   "under CLONE_NEWUSER set kernel.dmesg_restrict=0",
			   true },
};

const struct feature_info *feature_info(enum feature feature)
{
	return &infos[feature];
}

/*
 * Whether the cgroup at the mount point, or any child of it, has this file.
 * Both are tried because the true root lacks most files, while the root of a
 * container may have no children.
 */
static bool top_has(const char *mount, const char *file)
{
	scoped_closedir DIR *root = opendir(mount);
	const char *name;

	while ((name = dir_next(root))) {
		scoped_close int child = dir_open(dirfd(root), name);

		if (faccessat(child, file, F_OK, 0) == 0)
			return true;
	}
	return root && faccessat(dirfd(root), file, F_OK, 0) == 0;
}

/* Every mount of cgroup2 has the same options, so the first one is enough. */
bool features_have_local_events(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *found;
	struct mntent entry;
	char buffer[4096];

	if (!mounts)
		return false;
	do
		found = getmntent_r(mounts, &entry, buffer, sizeof(buffer));
	while (found && strcmp(found->mnt_type, "cgroup2") != 0);
	endmntent(mounts);
	return found && hasmntopt(found, "memory_localevents");
}

/* Close fd, the result of an open. Returns whether that open had succeeded. */
static bool close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* With psi=0 the file may be there, and refuse to be read. */
static bool has_psi(void)
{
	scoped_free char *content = NULL;

	return file_read(AT_FDCWD, "/proc/pressure/memory", &content) == 0;
}

/*
 * Whether this process can use trusted.* attributes on cgroups. A read would
 * not tell: without CAP_SYS_ADMIN, it only says that the attribute is missing.
 * So this tries to replace an attribute that never exists. That changes
 * nothing, and fails with ENODATA only if the write was allowed.
 */
static bool has_notes(enum hierarchy hierarchy, const char *mount)
{
	scoped_close int root = dir_open(AT_FDCWD, mount);
	scoped_close int fd =
		dir_open(root, hierarchy == HIERARCHY_V1 ? "freezer" : ".");
	int rc = fsetxattr(fd, "trusted.cgroup2x.probe", "1", 1, XATTR_REPLACE);

	return rc == 0 || errno == ENODATA;
}

/*
 * A container may have /dev/null or its console under this name, so the device
 * number is checked too.
 */
static bool has_kmsg(void)
{
	scoped_close int fd = file_open(AT_FDCWD, "/dev/kmsg",
					O_RDONLY | O_NONBLOCK | O_NOCTTY);
	struct stat status;

	return fstat(fd, &status) == 0 && status.st_rdev == makedev(1, 11);
}

bool feature_is_present(enum feature feature, enum hierarchy hierarchy,
			const char *mount)
{
	bool v2 = hierarchy == HIERARCHY_V2;

	switch (feature) {
	case FEATURE_KILL:
		return v2 && top_has(mount, "cgroup.kill");
	case FEATURE_PIDFD:
		return close_if_open(pidfd_watch(getpid()));
	case FEATURE_NOTES:
		return has_notes(hierarchy, mount);
	case FEATURE_PAUSE:
		return !v2 || top_has(mount, "cgroup.freeze");
	case FEATURE_OOM_GROUP:
		return v2 && top_has(mount, "memory.oom.group");
	case FEATURE_KILLS_ADD_UP:
		return v2 && top_has(mount, "memory.events.local") &&
		       !features_have_local_events();
	case FEATURE_PEAK:
		return !v2 || top_has(mount, "memory.peak");
	case FEATURE_PSI:
		return v2 && has_psi();
	case FEATURE_PIDS:
		return v2 && top_has(mount, "pids.max");
	case FEATURE_KMSG:
		return has_kmsg();
	default:
		return v2;
	}
}

static struct text mark_path(enum feature feature, const char *spool_dir)
{
	struct text path = { 0 };

	text_add(&path, "%s/cgroup2x.lacks_%s", spool_dir,
		 feature_info(feature)->key);
	return path;
}

bool privilege_mark_missing(enum feature feature, const char *spool_dir)
{
	scoped_close int fd =
		file_open(AT_FDCWD, mark_path(feature, spool_dir).str,
			  O_WRONLY | O_CREAT | O_EXCL);

	return fd != -EEXIST;
}

void privilege_forget_missing(enum feature feature, const char *spool_dir)
{
	unlink(mark_path(feature, spool_dir).str);
}

bool privilege_is_missing(enum feature feature, const char *spool_dir)
{
	return access(mark_path(feature, spool_dir).str, F_OK) == 0;
}
