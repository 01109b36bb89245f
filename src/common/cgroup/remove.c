/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Removing a step's cgroups. */
#include "common/cgroup/remove.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>

#include "common/cgroup/backend.h"
#include "common/cgroup/kill.h"
#include "common/cgroup/tree.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

/* A cgroup stays busy until its last task has left the CPU for good. */
#define BUSY_RETRIES 7

static int prune_once(const struct stepcg *cg)
{
	int rc = 0;

	for (const char *const *name = cg->backend->controllers; *name;
	     name++) {
		scoped_close int fd = backend_open_dir(cg, *name, "");
		scoped_closedir DIR *dir = fd < 0 ? NULL : dir_list(fd);
		const char *child;

		/* Slurm's "user" and "slurm" stay; their contents go. */
		while (cg->hierarchy == HIERARCHY_V2 &&
		       (child = dir_next(dir))) {
			scoped_close int child_fd = dir_open(fd, child);

			if (child_fd >= 0)
				keep_first_error(&rc,
						 tree_prune(child_fd, NULL));
			if (strcmp(child, "user") != 0 &&
			    strcmp(child, cg->backend->helpers_dir) != 0)
				unlinkat(fd, child, AT_REMOVEDIR);
		}
		if (cg->hierarchy == HIERARCHY_V1 && fd >= 0)
			keep_first_error(&rc, tree_prune(fd, NULL));
	}
	return rc;
}

int stepcg_prune(const struct stepcg *cg)
{
	int rc = prune_once(cg);

	for (int i = 0; rc == -EBUSY && i < BUSY_RETRIES &&
			stepcg_await_empty(cg, REACH_JOB, 0);
	     i++) {
		clock_nap_ms(INT64_C(1) << i);
		rc = prune_once(cg);
	}
	return rc;
}

static void cut_last_name(char *path)
{
	char *slash = strrchr(path, '/');

	if (slash)
		*slash = '\0';
}

/*
 * Slurm makes a job's directory and its step's under a lock on the scope (v2)
 * or on the controller's root (v1). Without that lock we could remove the job
 * from under a step that is just starting.
 */
static int remove_job(enum hierarchy hierarchy, const char *mount,
		      const char *controller, const char *job)
{
	scoped_close int lock = -EBADF;
	char path[PATH_MAX];
	char root[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s%s", mount, controller, job);
	if (hierarchy == HIERARCHY_V2) {
		text_copy(root, sizeof(root), path);
		cut_last_name(root);
	} else {
		snprintf(root, sizeof(root), "%s/%s/.", mount, controller);
	}
	if (access(path, F_OK) < 0)
		return 0;
	lock = dir_open(AT_FDCWD, root);
	if (lock < 0)
		return lock;
	if (flock(lock, LOCK_EX | LOCK_NB) < 0)
		return last_error();
	/* Each fails, rightly, while there is anything else in it. */
	if (rmdir(path) == 0 && hierarchy == HIERARCHY_V1) {
		cut_last_name(path);
		rmdir(path);
	}
	/* A child that another thread has just forked shares the lock. */
	flock(lock, LOCK_UN);
	return 0;
}

int job_remove_if_empty(enum hierarchy hierarchy, const char *mount,
			const char *path)
{
	const struct backend *backend = backend_for(hierarchy);
	int rc = 0;

	for (const char *const *name = backend->controllers; *name; name++)
		keep_first_error(&rc,
				 remove_job(hierarchy, mount, *name, path));
	return rc;
}

static int remove_step(const struct stepcg *cg, const char *controller)
{
	scoped_close int fd = backend_open_dir(cg, controller, "");
	scoped_close int job_fd = -EBADF;
	int rc;

	if (fd < 0)
		return tree_vanished(fd) ? 0 : fd;
	rc = tree_prune(fd, NULL);
	job_fd = dir_open(fd, "..");
	if (unlinkat(job_fd, strrchr(cg->path, '/') + 1, AT_REMOVEDIR) < 0)
		keep_first_error(&rc, last_error());
	return tree_vanished(rc) ? 0 : rc;
}

int stepcg_remove(const struct stepcg *cg)
{
	char job[PATH_MAX];
	int rc = 0;

	/* The first tree goes last: it is how the janitor finds a step. */
	for (const char *const *name = cg->backend->controllers + 1; *name;
	     name++)
		keep_first_error(&rc, remove_step(cg, *name));
	if (rc == 0)
		rc = remove_step(cg, cg->backend->controllers[0]);
	if (rc < 0)
		return rc;
	text_copy(job, sizeof(job), cg->path);
	cut_last_name(job);
	return job_remove_if_empty(cg->hierarchy, cg->mount, job);
}
