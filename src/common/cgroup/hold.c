/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holding one thread or process of a step still. */
#include "common/cgroup/hold.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "common/cgroup/freezer.h"
#include "common/cgroup/thresholds.h"
#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define HOLD_DIR "held"

/* The arguments of hold_release(). For hold_end(), both lists are NULL. */
struct release {
	const struct stepcg *cg;
	const struct pidlist *keep;
	struct pidlist *held;
};

bool hold_is_possible(const struct stepcg *cg)
{
	return faccessat(cg->user_fd, cg->backend->freezer_file, F_OK, 0) == 0;
}

/*
 * Open the process's "home", the cgroup that Slurm gave it. That is
 * step_X/user/task_* on v2, and step_X on v1. Returns -EXDEV if the process is
 * anywhere else.
 */
static int open_home(const struct stepcg *cg, int proc_fd)
{
	scoped_free char *content = NULL;
	char path[PATH_MAX];
	const char *below;
	int rc = file_read(proc_fd, "cgroup", &content);

	if (rc == 0)
		rc = proc_cgroup_parse(content, cg->controller, path,
				       sizeof(path));
	if (rc < 0)
		return rc;
	below = text_after(path, cg->proc_path);
	if (cg->hierarchy == HIERARCHY_V1)
		return below && !*below ? dir_open(cg->user_fd, ".") : -EXDEV;
	below = text_after(below, "/user/");
	return text_starts(below, "task_") && !strchr(below, '/') ?
		       dir_open(cg->user_fd, below) :
		       -EXDEV;
}

static int make_frozen_cgroup(const struct stepcg *cg, int home_fd)
{
	scoped_close int fd = -EBADF;
	int rc = 0;

	if (mkdirat(home_fd, HOLD_DIR, 0755) < 0 && errno != EEXIST)
		return last_error();
	fd = dir_open(home_fd, HOLD_DIR);
	if (cg->hierarchy == HIERARCHY_V2)
		rc = file_write(fd, "cgroup.type", "threaded");
	return rc < 0 ? rc : freezer_set(cg, fd, true);
}

/*
 * Move a thread or process by writing its id to a file of the cgroup. dir is ""
 * for the home itself, or HOLD_DIR "/". An id that has gone is no error.
 */
static int move_id(int home_fd, const char *dir, const char *file_name,
		   pid_t id)
{
	struct text file = { 0 };
	struct text number = { 0 };
	int rc;

	text_add(&file, "%s%s", dir, file_name);
	text_add(&number, "%d", id);
	rc = file_write(home_fd, file.str, number.str);
	return rc == -ESRCH ? 0 : rc;
}

/* Open the process's home, and make the frozen cgroup below it. */
static int open_prepared_home(const struct stepcg *cg, int proc_fd)
{
	int fd = proc_fd < 0 ? proc_fd : open_home(cg, proc_fd);
	int rc = fd < 0 ? fd : make_frozen_cgroup(cg, fd);

	if (rc < 0)
		release_fd(&fd);
	return rc < 0 ? rc : fd;
}

static int move_main_thread(const struct stepcg *cg, pid_t pid, const char *dir)
{
	scoped_close int proc_fd = proc_open(pid);
	scoped_close int home_fd = open_prepared_home(cg, proc_fd);

	return home_fd < 0 ?
		       home_fd :
		       move_id(home_fd, dir, cg->backend->threads_file, pid);
}

int hold_prepare(const struct stepcg *cg, pid_t pid)
{
	return move_main_thread(cg, pid, "");
}

int hold_thread(const struct stepcg *cg, pid_t pid)
{
	return move_main_thread(cg, pid, HOLD_DIR "/");
}

int hold_process(const struct stepcg *cg, pid_t pid)
{
	scoped_close int proc_fd = proc_open(pid);
	scoped_close int home_fd = open_prepared_home(cg, proc_fd);
	scoped_close int threads_fd = dir_open(proc_fd, "task");
	scoped_closedir DIR *threads = NULL;
	int rc = MIN(home_fd, 0);
	const char *name;
	pid_t tid = 0;

	if (rc < 0)
		return rc;
	/*
	 * A thread id could be reused between the listing and the move. v2
	 * would refuse the stranger, but v1 would move it. So on v1, move the
	 * whole process in one write.
	 */
	if (cg->hierarchy == HIERARCHY_V1)
		return move_id(home_fd, HOLD_DIR "/", "cgroup.procs", pid);
	threads = dir_list(threads_fd);
	while (rc == 0 && (name = dir_next(threads)))
		if (text_pid(name, &tid))
			rc = move_id(home_fd, HOLD_DIR "/", "cgroup.threads",
				     tid);
	/* If no thread was listed, the process has gone. */
	return tid ? rc : -ESRCH;
}

/* Visit each cgroup that can have a HOLD_DIR. Goes on after an error. */
static int for_each_home(struct release *release,
			 int (*visit)(struct release *release, int home_fd))
{
	const struct stepcg *cg = release->cg;
	scoped_closedir DIR *user = NULL;
	const char *name;
	int rc = 0;

	if (cg->user_fd < 0)
		return 0;
	if (cg->hierarchy == HIERARCHY_V1)
		return visit(release, cg->user_fd);
	user = dir_list(cg->user_fd);
	while ((name = dir_next(user))) {
		scoped_close int fd = -EBADF;

		if (!text_starts(name, "task_"))
			continue;
		fd = dir_open(cg->user_fd, name);
		tree_note_error(&rc, fd < 0 ? fd : visit(release, fd));
	}
	if (errno)
		tree_note_error(&rc, last_error());
	return rc;
}

/* The pid of the thread's process if that is in keep, or else 0. */
static pid_t kept_process(const struct pidlist *keep, pid_t tid)
{
	struct proc_status status;

	if (!keep || !keep->count)
		return 0;
	if (pidlist_has(keep, tid))
		return tid;
	if (proc_status_read(tid, &status) != 0)
		return 0;
	return pidlist_has(keep, status.tgid) ? status.tgid : 0;
}

/*
 * Let go of the threads in one home's HOLD_DIR, except those to keep. Returns
 * how many it has let go, or a negative errno.
 */
static int release_listed(struct release *release, int home_fd)
{
	const char *list = release->cg->backend->threads_file;
	scoped_close int fd = dir_open(home_fd, HOLD_DIR);
	scoped_pidlist struct pidlist threads = { 0 };
	int rc = fd < 0 ? fd : tree_list(fd, list, NULL, &threads);
	int moved = 0;

	for (size_t i = 0; i < threads.count; i++) {
		pid_t pid = kept_process(release->keep, threads.pids[i]);

		if (pid) {
			keep_first_error(&rc, pidlist_add(release->held, pid));
			continue;
		}
		keep_first_error(&rc,
				 move_id(home_fd, "", list, threads.pids[i]));
		moved++;
	}
	return rc < 0 && !tree_vanished(rc) ? rc : moved;
}

/*
 * A thread that was held in the middle of a fork leaves its new child in the
 * frozen cgroup. So repeat while a pass lets something go, but FREEZER_TRIES
 * times at most.
 */
static int release_home(struct release *release, int home_fd)
{
	int rc = 1;

	for (int i = 0; i < FREEZER_TRIES && rc > 0; i++)
		rc = release_listed(release, home_fd);
	return MIN(rc, 0);
}

int hold_release(const struct stepcg *cg, const struct pidlist *keep,
		 struct pidlist *held)
{
	int rc = for_each_home(&(struct release){ cg, keep, held },
			       release_home);

	pidlist_sort(held, 0);
	return rc;
}

static int clear_home(struct release *release, int home_fd)
{
	int rc = release_home(release, home_fd);

	unlinkat(home_fd, HOLD_DIR, AT_REMOVEDIR);
	return rc;
}

int hold_end(const struct stepcg *cg)
{
	struct release all = { .cg = cg };
	int rc = -EAGAIN;

	for (int i = 0; i < FREEZER_TRIES && rc < 0; i++)
		rc = for_each_home(&all, clear_home);
	return rc;
}
