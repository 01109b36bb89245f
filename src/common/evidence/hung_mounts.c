/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which mount a thread waits on, and which mounts do not answer.
 *
 * An administrator acts on the mount that we name. So no mount is named in
 * waiting_on while the facts fit more than one file system.
 */
#include "common/evidence/hung_mounts.h"

#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "common/evidence/fuse_daemon.h"
#include "common/evidence/thresholds.h"
#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"

/* The mounts as a thread sees them, and what is needed to judge them. */
struct view {
	int top_fd; /* /proc */
	int proc_fd; /* the /proc directory that mounts was read from */
	const char *mounts; /* the content of its mountinfo */
	struct mount_survey *survey;
	struct look_cache *cache;
};

/*
 * Set view->mounts, and return the /proc directory that they came from.
 *
 * A thread that is far into its exit has left its mount namespace, and has no
 * mountinfo. Its nearest ancestor is then the likeliest to have the same
 * mounts. If no ancestor can be read either, our own mounts are used.
 */
static int open_view(struct view *view, pid_t tid)
{
	struct proc_status status = { .parent = tid };
	int fd;

	for (int i = 0; i < ANCESTORS_MAX && status.parent; i++) {
		fd = proc_open(status.parent);
		view->mounts = look_cache_mounts(view->cache, fd);
		if (view->mounts)
			return fd;
		if (proc_status_at(fd, &status) < 0)
			status.parent = 0;
		release_fd(&fd);
	}
	fd = dir_open(view->top_fd, "self/.");
	view->mounts = look_cache_mounts(view->cache, fd);
	return fd;
}

static void describe_mount(const struct view *view,
			   const struct mount_entry *entry,
			   struct hung_mount *mount)
{
	struct proc_status status;
	struct text server = { 0 };
	pid_t pid;

	text_clean(mount->mount, sizeof(mount->mount), entry->point,
		   strlen(entry->point));
	text_clean(mount->fs_type, sizeof(mount->fs_type), entry->type,
		   strlen(entry->type));
	cause_server(entry, mount->server, sizeof(mount->server));
	if (!text_starts(entry->type, "fuse"))
		return;
	mount->connection = mountinfo_device_number(entry->device);
	pid = fuse_daemon_find(view->cache, entry,
			       view->survey->connections.fuse_total == 1);
	if (!pid || proc_status_read(pid, &status) < 0)
		return;
	text_add(&server, "%s (pid %d)", status.name, pid);
	text_copy(mount->server, sizeof(mount->server), server.str);
}

/*
 * Whether a connection that has requests waiting has also stopped answering
 * them. stats is the content of /proc/PID/mountstats.
 */
static bool is_silent(const struct connection *connection,
		      const struct mount_entry *entry, const char *stats)
{
	if (connection_is_fuse(connection))
		return connection->steady;
	return !connection->connected ||
	       mountinfo_nfs_idle_s(stats, entry->source) >= NFS_SILENT_S;
}

/*
 * Add the silent mounts of the connection with this index to the survey. A file
 * system may be mounted many times, so a mount is skipped if it has the same
 * device as the one that was listed last.
 */
static void list_if_silent(const struct view *view, size_t index,
			   const char *stats)
{
	struct mount_survey *survey = view->survey;
	const struct connection *connection = &survey->connections.list[index];
	struct silent_mounts *silent = &survey->silent;
	const char *at = view->mounts;
	struct mount_entry entry;
	dev_t listed = 0;

	while (mountinfo_next(&at, &entry)) {
		if (!connection_serves(connection, &entry) ||
		    entry.device == listed ||
		    !is_silent(connection, &entry, stats))
			continue;
		survey->is_silent[index] = true;
		listed = entry.device;
		if (silent->count < SILENT_MOUNTS_MAX)
			describe_mount(view, &entry,
				       &silent->list[silent->count++]);
	}
}

static void make_survey(const struct view *view)
{
	scoped_close int sys_fd = dir_open(view->top_fd, "../sys");
	struct mount_survey *survey = view->survey;
	scoped_free char *stats = NULL;

	connections_read(sys_fd, &survey->connections);
	if (survey->connections.count)
		file_read(view->proc_fd, "mountstats", &stats);
	for (size_t i = 0; i < survey->connections.count; i++)
		list_if_silent(view, i, stats ? stats : "");
	survey->done = true;
}

/* The index of a mount's connection, if that has requests waiting, or -1. */
static int connection_of(const struct mount_survey *survey,
			 const struct mount_entry *entry)
{
	for (size_t i = 0; i < survey->connections.count; i++)
		if (connection_serves(&survey->connections.list[i], entry))
			return (int)i;
	return -1;
}

static bool is_silent_mount(const struct mount_survey *survey,
			    const struct mount_entry *entry)
{
	int index = connection_of(survey, entry);

	return index >= 0 && survey->is_silent[index];
}

/*
 * How many connections of one type have requests waiting, and how many of those
 * are silent. A connection that serves no mount in view can be waiting, but is
 * never found to be silent.
 */
struct connection_tally {
	size_t waiting;
	size_t silent;
};

/* type is "nfs" or "fuse". Any other has no connections. */
static struct connection_tally tally_of(const struct mount_survey *survey,
					const char *type)
{
	struct connection_tally tally = { 0 };

	for (size_t i = 0; i < survey->connections.count; i++) {
		bool fuse = connection_is_fuse(&survey->connections.list[i]);

		if (strcmp(type, fuse ? "fuse" : "nfs") != 0)
			continue;
		tally.waiting++;
		if (survey->is_silent[i])
			tally.silent++;
	}
	return tally;
}

/*
 * Whether the thread waits on the mount of its system call's file. If so, entry
 * is that mount. A page fault can be on any file, so it rules this out.
 *
 * A mount that was found from the call's only descriptor is sure. Any other is
 * not: a path may have a symbolic link, and a call with two descriptors may
 * wait on the second. Such a mount counts only if the stack shows its type, it
 * is silent, and no other connection of its type has requests waiting.
 */
static bool find_by_call(const struct view *view,
			 const struct stack_reading *reading,
			 const struct waitpoint *point,
			 struct mount_entry *entry)
{
	const char *type = reading->fs_type;

	if (reading->faulting || !point->mount_id ||
	    !mountinfo_find(view->mounts, point->mount_id, "", entry))
		return false;
	if (!type)
		return reading->page_wait && point->mount_is_sure;
	if (!text_starts(entry->type, type))
		return false;
	return point->mount_is_sure ||
	       (is_silent_mount(view->survey, entry) &&
		tally_of(view->survey, type).waiting == 1);
}

/*
 * Whether a thread whose stack shows this type of file system may be waiting on
 * this mount.
 */
static bool is_candidate(const struct view *view, const char *type,
			 const struct mount_entry *entry)
{
	struct connection_tally tally = tally_of(view->survey, type);

	if (!text_starts(entry->type, type) ||
	    cause_of_fs_type(entry->type) == CAUSE_UNKNOWN)
		return false;
	/*
	 * The thread's FUSE mount is often in a namespace that we do not see.
	 * So the mount must have the only connection with requests waiting.
	 * virtiofs shows no requests, so any such mount leaves doubt.
	 */
	if (!strcmp(type, "fuse"))
		return tally.waiting == 1 &&
		       connection_of(view->survey, entry) >= 0 &&
		       !strstr(view->mounts, " - virtiofs ");
	/*
	 * If only one NFS server has requests waiting, and it is silent, the
	 * thread must be waiting on one of its mounts.
	 */
	if (tally.waiting == 1 && tally.silent)
		return is_silent_mount(view->survey, entry);
	return true;
}

/*
 * Find the mount by elimination, from the type that the stack shows. If all the
 * candidates are one file system, that is the answer. If they are several of
 * one NFS server, they share its transports and cannot be told apart: found
 * then gets the server but no mount point. Otherwise found stays empty.
 */
static void find_by_type(const struct view *view, const char *type,
			 struct hung_mount *found)
{
	const char *at = view->mounts;
	struct mount_entry first = { 0 };
	struct mount_entry entry;
	bool several = false;

	while (mountinfo_next(&at, &entry)) {
		if (!is_candidate(view, type, &entry))
			continue;
		if (!*first.type)
			first = entry;
		if (entry.device == first.device)
			continue;
		if (!*entry.address ||
		    strcmp(entry.address, first.address) != 0)
			return;
		several = true;
	}
	if (*first.type)
		describe_mount(view, &first, found);
	if (several)
		*found->mount = '\0';
}

/*
 * Set only likely_type, for a wait that names no file. For a page fault, take a
 * silent mount from which the process has mapped a file. sync(2) waits for
 * every file system, so take any silent NFS mount.
 */
static void find_likely(const struct view *view, pid_t tid, bool faulting,
			struct mount_finding *finding)
{
	scoped_free char *maps = NULL;
	const char *at = view->mounts;
	struct mount_entry entry;

	if (faulting && proc_read(tid, "maps", &maps) < 0)
		return;
	while (mountinfo_next(&at, &entry)) {
		char device[32];
		bool is_involved;

		if (!is_silent_mount(view->survey, &entry))
			continue;
		snprintf(device, sizeof(device), " %02x:%02x ",
			 major(entry.device), minor(entry.device));
		/*
		 * FUSE does not count for a sync: a slow daemon can seem
		 * silent.
		 */
		if (maps)
			is_involved = strstr(maps, device) != NULL;
		else
			is_involved = text_starts(entry.type, "nfs");
		if (is_involved)
			text_copy(finding->likely_type,
				  sizeof(finding->likely_type), entry.type);
	}
}

static void fill_finding(const struct view *view, pid_t tid,
			 const struct stack_reading *reading,
			 const struct waitpoint *point,
			 struct mount_finding *finding)
{
	struct mount_entry entry;

	if (find_by_call(view, reading, point, &entry)) {
		text_copy(finding->likely_type, sizeof(finding->likely_type),
			  entry.type);
		describe_mount(view, &entry, &finding->waiting_on);
	} else if (reading->fs_type) {
		find_by_type(view, reading->fs_type, &finding->waiting_on);
	} else if (reading->syncing ||
		   (reading->page_wait && reading->faulting)) {
		find_likely(view, tid, reading->faulting, finding);
	}
}

void hung_mounts_find(struct mount_survey *survey, struct look_cache *cache,
		      pid_t tid, const struct stack_reading *reading,
		      const struct waitpoint *point,
		      struct mount_finding *finding)
{
	scoped_close int thread_fd = proc_open(tid);
	scoped_close int top_fd = dir_open(thread_fd, "..");
	scoped_close int proc_fd = -EBADF;
	struct view view = { .top_fd = top_fd,
			     .survey = survey,
			     .cache = cache };

	if (reading->cause != CAUSE_UNKNOWN && reading->cause != CAUSE_FUSE &&
	    reading->cause != CAUSE_NETWORK_FS)
		return;
	proc_fd = open_view(&view, tid);
	if (!view.mounts)
		return;
	view.proc_fd = proc_fd;
	if (!survey->done)
		make_survey(&view);
	fill_finding(&view, tid, reading, point, finding);
}

int hung_mounts_list(void *silent)
{
	scoped_look_cache struct look_cache cache = { 0 };
	struct mount_survey survey = { 0 };

	hung_mounts_find(&survey, &cache, getpid(),
			 &(struct stack_reading){ 0 }, &(struct waitpoint){ 0 },
			 &(struct mount_finding){ 0 });
	*(struct silent_mounts *)silent = survey.silent;
	return 0;
}
