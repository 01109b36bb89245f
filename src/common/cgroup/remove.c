/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Removing the cgroups of steps and jobs.
 *
 * On v1 a step has a directory in each controller's tree. The first of
 * backend->controllers is the "tracking" tree: the freezer on v1, and the only
 * tree on v2. The janitor finds steps and jobs there. So that tree is cleared
 * last, and a removal that stops half-way can be found and finished.
 */
#include "common/cgroup/remove.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "common/cgroup/empty.h"
#include "common/cgroup/thresholds.h"
#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define HELPERS_STEP "step_helpers"

static int prune_once(const struct stepcg *cg)
{
	int rc = 0;

	for (const char *const *name = cg->backend->controllers; *name;
	     name++) {
		scoped_close int fd = stepcg_open_dir(cg, *name, "");
		scoped_closedir DIR *dir = fd < 0 ? NULL : dir_list(fd);
		const char *child;

		/* Empty each child, and remove all but "user" and "slurm". */
		while (cg->hierarchy == HIERARCHY_V2 &&
		       (child = dir_next(dir))) {
			scoped_close int child_fd = dir_open(fd, child);

			if (child_fd >= 0)
				keep_first_error(&rc, tree_prune(child_fd));
			if (strcmp(child, "user") != 0 &&
			    strcmp(child, cg->backend->helpers_dir) != 0)
				unlinkat(fd, child, AT_REMOVEDIR);
		}
		if (cg->hierarchy == HIERARCHY_V1 && fd >= 0)
			keep_first_error(&rc, tree_prune(fd));
	}
	return rc;
}

int stepcg_prune(const struct stepcg *cg)
{
	int rc;

	if (!stepcg_is_empty(cg, REACH_TASKS))
		return -ENOTEMPTY;
	rc = prune_once(cg);
	for (int i = 0; rc == -EBUSY && i < REMOVE_RETRIES; i++) {
		clock_sleep_ms(INT64_C(1) << i);
		rc = prune_once(cg);
	}
	return rc;
}

/*
 * Take the flock() that Slurm holds while it makes the directories of a job and
 * its step. It is on the scope on v2, and on the controller's root on v1.
 * Without it, we could remove the job from under a step that is just starting.
 *
 * Returns a descriptor that holds the lock, or -EAGAIN. This never waits,
 * because any user can take the lock.
 */
static int lock_tree(enum hierarchy hierarchy, const char *mount,
		     const char *controller, const char *job)
{
	char root[PATH_MAX];
	int fd;
	int rc;

	/* On v1, "/./" leaves the controller's root once the path is cut. */
	snprintf(root, sizeof(root), "%s/%s%s", mount, controller,
		 hierarchy == HIERARCHY_V2 ? job : "/./");
	path_cut_last(root);
	fd = dir_open(AT_FDCWD, root);
	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
		return fd;
	rc = last_error();
	close(fd);
	return rc;
}

/*
 * close() alone may not release the lock. A child that another thread has just
 * forked has a copy of the descriptor.
 */
static void unlock_tree(int *fd)
{
	if (*fd >= 0)
		flock(*fd, LOCK_UN);
	release_fd(fd);
}

#define scoped_tree_lock __attribute__((cleanup(unlock_tree)))

static int open_job(const char *mount, const char *controller, const char *job)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s%s", mount, controller, job);
	return dir_open(AT_FDCWD, path);
}

/*
 * Whether the job has a step; true also if that cannot be read. Slurm makes a
 * step in the tracking tree first, so only that tree is checked. A directory
 * with no subdirectory has exactly two links.
 */
static bool has_steps(const char *mount, const char *tracking, const char *job)
{
	scoped_close int fd = open_job(mount, tracking, job);
	struct stat status;

	if (fd < 0)
		return !tree_vanished(fd);
	return fstat(fd, &status) < 0 || status.st_nlink != 2;
}

/*
 * Move the processes in a job's own freezer cgroup to a new step, HELPERS_STEP.
 * This is for v1, where slurmstepd's helpers live in that cgroup. The job must
 * have no other step.
 */
static int gather_helpers(int job_fd)
{
	scoped_pidlist struct pidlist helpers = { 0 };
	int rc = tree_list(job_fd, "cgroup.procs", NULL, &helpers);

	if (helpers.count && mkdirat(job_fd, HELPERS_STEP, 0755) < 0)
		return last_error();
	for (size_t i = 0; i < helpers.count; i++) {
		struct text pid = { 0 };

		text_add(&pid, "%d", helpers.pids[i]);
		file_write(job_fd, HELPERS_STEP "/cgroup.procs", pid.str);
	}
	return rc;
}

/*
 * Remove the job from one controller's tree, unless it has a step. With
 * only_gathers, which is for v1's tracking tree, the job stays and only its
 * helpers are gathered.
 */
static int remove_job(enum hierarchy hierarchy, const char *mount,
		      const char *controller, const char *job,
		      bool only_gathers)
{
	const char *tracking = backend_for(hierarchy)->controllers[0];
	scoped_close int fd = open_job(mount, controller, job);
	scoped_tree_lock int lock =
		fd < 0 ? fd : lock_tree(hierarchy, mount, controller, job);
	char path[PATH_MAX];

	if (lock < 0)
		return tree_vanished(lock) ? 0 : lock;
	/* A step may have started before we got the lock. */
	if (has_steps(mount, tracking, job))
		return 0;
	if (only_gathers)
		return gather_helpers(fd);
	/* The job has no step, so any directory here is left over from one. */
	if (controller != tracking)
		tree_prune(fd);
	snprintf(path, sizeof(path), "%s/%s%s", mount, controller, job);
	if (rmdir(path) < 0) {
		if (hierarchy == HIERARCHY_V1 && controller == tracking)
			return gather_helpers(fd);
		return last_error();
	}
	path_cut_last(path);
	/* Remove uid_U too. That fails if the user has another job. */
	if (hierarchy == HIERARCHY_V1)
		rmdir(path);
	return 0;
}

int job_clean_up(enum hierarchy hierarchy, const char *mount, const char *path)
{
	const char *const *controllers = backend_for(hierarchy)->controllers;
	int rc = 0;

	/* Check without the lock first, since launches need that lock. */
	if (has_steps(mount, controllers[0], path))
		return 0;
	for (const char *const *name = controllers + 1; *name; name++)
		keep_first_error(
			&rc, remove_job(hierarchy, mount, *name, path, false));
	/*
	 * After a failure the job stays in the tracking tree, where a retry can
	 * find it. Its helpers may be what keeps another tree busy. So they are
	 * gathered all the same, and the janitor then ends them.
	 */
	keep_first_error(&rc, remove_job(hierarchy, mount, controllers[0], path,
					 rc < 0));
	return rc;
}

static int remove_step(const struct stepcg *cg, const char *controller)
{
	scoped_close int fd = stepcg_open_dir(cg, controller, "");
	scoped_close int job_fd = -EBADF;
	int rc;

	if (fd < 0)
		return tree_vanished(fd) ? 0 : fd;
	rc = tree_prune(fd);
	job_fd = dir_open(fd, "..");
	if (unlinkat(job_fd, strrchr(cg->path, '/') + 1, AT_REMOVEDIR) < 0)
		keep_first_error(&rc, last_error());
	return tree_vanished(rc) ? 0 : rc;
}

int stepcg_remove(const struct stepcg *cg)
{
	char job[PATH_MAX];
	int rc = 0;

	if (!stepcg_is_empty(cg, REACH_HELPERS_TOO))
		return -EBUSY;
	/* The tracking tree goes last, and only if all the others have gone. */
	for (const char *const *name = cg->backend->controllers + 1; *name;
	     name++)
		keep_first_error(&rc, remove_step(cg, *name));
	if (rc == 0)
		rc = remove_step(cg, cg->backend->controllers[0]);
	if (rc < 0)
		return rc;
	text_copy(job, sizeof(job), cg->path);
	path_cut_last(job);
	job_clean_up(cg->hierarchy, cg->mount, job);
	return 0;
}
