/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Processes that came from a job and live outside its cgroups. */
#include "janitor/leftovers/escapes.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "common/cgroup/tree.h"
#include "common/util/file.h"
#include "common/util/text.h"
#include "janitor/leftovers/thresholds.h"

enum origin {
	ORIGIN_NOT_KNOWN, /* the process is the job's if its parent is */
	ORIGIN_THIS_JOB,
	/*
	 * The process is another job's, a login's or root's, or it is dying or
	 * cannot be read.
	 */
	ORIGIN_ELSEWHERE,
};

struct candidate {
	enum origin origin;
	pid_t parent;
	struct escape escape;
};

static void list_below(const struct layout *layout, const char *path,
		       struct pidlist *list)
{
	struct text location = { 0 };
	scoped_close int fd = -EBADF;

	text_add(&location, "%s%s/%s", layout->mount,
		 layout->hierarchy == HIERARCHY_V1 ? "/systemd" : "", path);
	fd = dir_open(AT_FDCWD, location.str);
	if (fd >= 0)
		tree_list(fd, "cgroup.procs", NULL, list);
}

static void list_candidates(const struct layout *layout, uid_t uid,
			    struct pidlist *list)
{
	struct text slice = { 0 };

	text_add(&slice, "user.slice/user-%u.slice", uid);
	list_below(layout, slice.str, list);
	list_below(layout, "system.slice/atd.service", list);
	pidlist_sort(list, 0);
}

bool escapes_are_possible(const struct layout *layout, uid_t uid)
{
	scoped_pidlist struct pidlist list = { 0 };
	struct proc_status status;

	list_candidates(layout, uid, &list);
	for (size_t i = 0; i < list.count; i++)
		if (proc_status_read(list.pids[i], &status) == 0 &&
		    status.uid == uid)
			return true;
	return false;
}

/*
 * Whether the cgroup is that of a login session. If atd's PAM rules include
 * pam_systemd, its commands run in a session too, and that is no login. A
 * session that cannot be looked up counts as a login.
 */
static bool is_in_login(const char *cgroup)
{
	const char *id = text_after(strstr(cgroup, ".slice/session-"),
				    ".slice/session-");
	scoped_free char *session = NULL;
	struct text path = { 0 };

	if (!id)
		return false;
	text_add(&path, "/run/systemd/sessions/%.*s", (int)strcspn(id, "./"),
		 id);
	return file_read(AT_FDCWD, path.str, &session) < 0 ||
	       !strstr(session, "\nSERVICE=atd\n");
}

/*
 * SLURM_JOB_ID alone does not show that a process came from the job, because
 * salloc's shell has it too. Only slurmstepd sets SLURMD_NODENAME.
 */
static enum origin origin_by_environment(int proc_fd,
					 const struct event_source *job)
{
	FILE *file = fdopen(file_open(proc_fd, "environ", O_RDONLY), "r");
	scoped_free char *variable = NULL;
	bool has_node = false;
	uint64_t job_id = 0;
	size_t size = 0;

	if (!file)
		return ORIGIN_ELSEWHERE;
	while (getdelim(&variable, &size, '\0', file) > 0) {
		const char *node = text_after(variable, "SLURMD_NODENAME=");

		text_number(text_after(variable, "SLURM_JOB_ID="), 10, &job_id);
		has_node = has_node || (node && !strcmp(node, job->node));
	}
	fclose(file);
	if (job_id && job_id != job->job_id)
		return ORIGIN_ELSEWHERE;
	return job_id && has_node ? ORIGIN_THIS_JOB : ORIGIN_NOT_KNOWN;
}

static void examine(const struct layout *layout, const struct event_source *job,
		    pid_t pid, struct candidate *candidate)
{
	scoped_close int proc_fd = proc_open(pid);
	struct escape *escape = &candidate->escape;
	const char *controller =
		layout->hierarchy == HIERARCHY_V1 ? "name=systemd" : "";
	struct proc_status status;
	struct proc_stat stat;
	char cgroup[TEXT_SIZE];

	*candidate = (struct candidate){ .origin = ORIGIN_ELSEWHERE,
					 .escape.pid = pid };
	/*
	 * The first two reads go by the pid, which could be reused meanwhile.
	 * The third goes through proc_fd, which was opened before them. If it
	 * works, the process still exists, so all three were about it.
	 */
	if (proc_stat_read(pid, &stat) < 0 ||
	    proc_cgroup_read(pid, controller, cgroup, sizeof(cgroup)) < 0 ||
	    proc_status_at(proc_fd, &status) < 0)
		return;
	if (proc_is_dying(&status) || (status.uid == 0 && job->uid != 0) ||
	    is_in_login(cgroup))
		return;
	candidate->origin = origin_by_environment(proc_fd, job);
	/*
	 * The environment is proof only for a process of the job's user. One
	 * with another uid can still count through its parent. A container's
	 * processes need that, since they may have a subordinate id of the
	 * user.
	 */
	if (candidate->origin == ORIGIN_THIS_JOB && status.uid != job->uid)
		candidate->origin = ORIGIN_NOT_KNOWN;
	candidate->parent = status.parent;
	escape->start_ticks = stat.start_ticks;
	text_copy(escape->name, sizeof(escape->name), status.name);
	text_clean(escape->cgroup, sizeof(escape->cgroup), cgroup,
		   strlen(cgroup));
}

static int by_pid(const void *pid, const void *candidate)
{
	return *(const pid_t *)pid -
	       ((const struct candidate *)candidate)->escape.pid;
}

/* Pass ORIGIN_THIS_JOB down from parents to children. all is sorted by pid. */
static void mark_descendants(struct candidate *all, size_t count)
{
	for (bool again = true; again;) {
		again = false;
		for (struct candidate *one = all; one < all + count; one++) {
			const struct candidate *parent = bsearch(
				&one->parent, all, count, sizeof(*all), by_pid);

			if (one->origin == ORIGIN_NOT_KNOWN && parent &&
			    parent->origin == ORIGIN_THIS_JOB) {
				one->origin = ORIGIN_THIS_JOB;
				again = true;
			}
		}
	}
}

/* The start time is checked in case the pid has been reused. */
static void kill_one(const struct escape *escape)
{
	scoped_close int proc_fd = proc_open(escape->pid);
	struct proc_stat stat;

	if (proc_fd >= 0 && proc_stat_read(escape->pid, &stat) == 0 &&
	    stat.start_ticks == escape->start_ticks)
		pidfd_signal(proc_fd, escape->pid, SIGKILL);
}

/*
 * Add the job's processes to escapes, and with to_kill send each SIGKILL.
 * Returns how many this search has found.
 */
static size_t search_once(const struct layout *layout,
			  const struct event_source *job, bool to_kill,
			  struct escapes *escapes)
{
	scoped_pidlist struct pidlist list = { 0 };
	scoped_free struct candidate *all = NULL;
	size_t before = escapes->count;

	list_candidates(layout, job->uid, &list);
	if (!list.count)
		return 0;
	all = calloc(list.count, sizeof(*all));
	if (!all)
		return 0;
	for (size_t i = 0; i < list.count; i++)
		examine(layout, job, list.pids[i], &all[i]);
	mark_descendants(all, list.count);
	for (size_t i = 0; i < list.count; i++) {
		if (all[i].origin != ORIGIN_THIS_JOB)
			continue;
		if (escapes->count < ESCAPES_NAMED)
			escapes->named[escapes->count] = all[i].escape;
		escapes->count++;
		if (to_kill)
			kill_one(&all[i].escape);
	}
	return escapes->count - before;
}

void escapes_find(const struct layout *layout, const struct event_source *job,
		  struct escapes *escapes)
{
	search_once(layout, job, false, escapes);
}

void escapes_kill(const struct layout *layout, const struct event_source *job)
{
	struct escapes killed = { 0 };

	for (int i = 0; i < ESCAPE_SEARCHES; i++)
		if (!search_once(layout, job, true, &killed))
			break;
}
