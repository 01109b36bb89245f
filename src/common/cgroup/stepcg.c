/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A step's cgroup as one handle. */
#include "common/cgroup/stepcg.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"

int stepcg_open_dir(const struct stepcg *cg, const char *controller,
		    const char *suffix)
{
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/%s%s%s", cg->mount, controller,
		     cg->path, suffix) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	return dir_open(AT_FDCWD, path);
}

static void open_v1_dirs(struct stepcg *cg)
{
	cg->controller = "freezer";
	cg->step_fd = stepcg_open_dir(cg, cg->controller, "");
	/*
	 * The freezer tree is made by the proctrack plugin. If the site uses
	 * one without cgroups, the step is found in the memory tree.
	 */
	if (cg->step_fd == -ENOENT) {
		cg->controller = "memory";
		cg->step_fd = stepcg_open_dir(cg, cg->controller, "");
	}
	cg->user_fd = dir_open(cg->step_fd, ".");
	cg->memory_fd = stepcg_open_dir(cg, "memory", "");
	cg->job_memory_fd = stepcg_open_dir(cg, "memory", "/..");
}

static void open_v2_dirs(struct stepcg *cg)
{
	cg->controller = "";
	cg->step_fd = stepcg_open_dir(cg, "", "");
	cg->user_fd = dir_open(cg->step_fd, "user");
	cg->memory_fd = dir_open(cg->step_fd, "user");
	cg->job_memory_fd = dir_open(cg->step_fd, "..");
}

static int open_dirs(struct stepcg *cg)
{
	int rc;

	if (cg->hierarchy == HIERARCHY_V2)
		open_v2_dirs(cg);
	else
		open_v1_dirs(cg);
	/* The step itself must exist. A negative descriptor is the error. */
	rc = MIN(cg->step_fd, 0);
	/* A step that is half made or half removed may lack these three. */
	tree_note_error(&rc, cg->user_fd);
	tree_note_error(&rc, cg->memory_fd);
	tree_note_error(&rc, cg->job_memory_fd);
	return rc;
}

int stepcg_open(struct stepcg **cg, const struct layout *layout,
		const char *path)
{
	struct stepcg *made = malloc(sizeof(*made));
	char proc_path[PATH_MAX];
	int rc = -ENOMEM;

	if (!made)
		return rc;
	snprintf(proc_path, sizeof(proc_path), "%s%s", layout->root, path);
	*made = (struct stepcg){
		.hierarchy = layout->hierarchy,
		.backend = backend_for(layout->hierarchy),
		.mount = strdup(layout->mount),
		.proc_path = strdup(proc_path),
		.step_fd = -EBADF,
		.user_fd = -EBADF,
		.memory_fd = -EBADF,
		.job_memory_fd = -EBADF,
	};
	if (made->mount && made->proc_path) {
		made->path = made->proc_path + strlen(layout->root);
		rc = open_dirs(made);
	}
	if (rc < 0)
		stepcg_close(made);
	else
		*cg = made;
	return rc;
}

/*
 * Work out the step's path from the cgroup of the calling slurmstepd. On v2
 * slurmstepd is in step_X/slurm. On v1 it is in step_X or in the job's
 * directory, depending on the controller. Returns -ENOENT if it is anywhere
 * else.
 */
static int find_own_path(const struct layout *layout, const char *controller,
			 const char *step, char *path, size_t size)
{
	const bool v1 = *controller != '\0';
	struct text name = { 0 };
	char *end;
	int rc = layout_cgroup_of(layout, getpid(), controller, path, size);

	if (rc < 0)
		return rc;
	text_add(&name, "/step_%s", step);
	end = strrchr(path, '/');
	if (!v1 && end && !strcmp(end, "/slurm")) {
		*end = '\0';
	} else if (v1 && text_starts(end, "/job_")) {
		end = path + strlen(path);
		text_copy(end, size - strlen(path), name.str);
	}
	end = strrchr(path, '/');
	return end && !strcmp(end, name.str) ? 0 : -ENOENT;
}

int stepcg_open_own(struct stepcg **cg, const struct layout *layout,
		    const char *step)
{
	bool v2 = layout->hierarchy == HIERARCHY_V2;
	char path[PATH_MAX];
	int rc = find_own_path(layout, v2 ? "" : "freezer", step, path,
			       sizeof(path));

	if (rc < 0 && !v2)
		rc = find_own_path(layout, "memory", step, path, sizeof(path));
	if (rc == 0)
		rc = stepcg_open(cg, layout, path);
	if (rc < 0)
		return rc;
	(*cg)->stepd = getpid();
	return 0;
}

void stepcg_close(struct stepcg *cg)
{
	if (!cg)
		return;
	release_fd(&cg->step_fd);
	release_fd(&cg->user_fd);
	release_fd(&cg->memory_fd);
	release_fd(&cg->job_memory_fd);
	free(cg->mount);
	free(cg->proc_path);
	free(cg);
}

void stepcg_release(struct stepcg **cg)
{
	stepcg_close(*cg);
}

/*
 * Whether the tasks' cgroups are known to be empty, so that a list can skip
 * them. On v2 one file says that for all of them. On v1 this is always false.
 */
static bool has_no_tasks(const struct stepcg *cg)
{
	uint64_t populated = 1;

	if (cg->hierarchy == HIERARCHY_V2)
		file_read_key(cg->user_fd, "cgroup.events", "populated",
			      &populated);
	return !populated;
}

static int list_helpers(const struct stepcg *cg, const char *file,
			struct pidlist *list)
{
	const char *name = cg->backend->helpers_dir;
	scoped_close int fd = name ? dir_open(cg->step_fd, name) : -ENOENT;
	int rc = 0;

	tree_note_error(&rc, fd < 0 ? fd : tree_list(fd, file, NULL, list));
	return rc;
}

/* file is the list to read in each cgroup: of processes, or of threads. */
static int list_ids(const struct stepcg *cg, const char *file,
		    enum stepcg_reach reach, struct pidlist *list)
{
	int rc = 0;

	switch (reach) {
	case REACH_JOB:
		rc = tree_list(cg->step_fd, file, cg->backend->helpers_dir,
			       list);
		break;
	case REACH_HELPERS_TOO:
		rc = tree_list(cg->step_fd, file,
			       has_no_tasks(cg) ? "user" : NULL, list);
		break;
	case REACH_TASKS:
		if (cg->user_fd >= 0 && !has_no_tasks(cg))
			rc = tree_list(cg->user_fd, file, NULL, list);
		break;
	case REACH_BESIDE_TASKS:
		if (cg->hierarchy == HIERARCHY_V2)
			rc = tree_list(cg->step_fd, file, "user", list);
		break;
	case REACH_HELPERS_ONLY:
		rc = list_helpers(cg, file, list);
		break;
	}
	pidlist_sort(list, cg->stepd);
	return rc;
}

int stepcg_processes(const struct stepcg *cg, enum stepcg_reach reach,
		     struct pidlist *list)
{
	return list_ids(cg, "cgroup.procs", reach, list);
}

/*
 * tgkill() with signal 0 sends nothing. It succeeds only if the thread belongs
 * to the given process.
 */
static bool is_stepd_thread(const struct stepcg *cg, pid_t tid)
{
	return cg->stepd && syscall(SYS_tgkill, cg->stepd, tid, 0) == 0;
}

int stepcg_threads(const struct stepcg *cg, enum stepcg_reach reach,
		   struct pidlist *list)
{
	int rc = list_ids(cg, cg->backend->threads_file, reach, list);
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++)
		if (!is_stepd_thread(cg, list->pids[i]))
			list->pids[kept++] = list->pids[i];
	list->count = kept;
	return rc;
}

/*
 * Look for the thread in the step's own lists. This is the slow way, for a
 * thread whose cgroup has a path too long for /proc/PID/cgroup.
 */
static int lists_thread(const struct stepcg *cg, int proc_fd)
{
	scoped_pidlist struct pidlist threads = { 0 };
	struct proc_status status;
	int rc = proc_status_at(proc_fd, &status);

	if (rc < 0)
		return rc;
	rc = stepcg_threads(cg, REACH_HELPERS_TOO, &threads);
	return pidlist_has(&threads, status.tid) ? 1 : rc;
}

int stepcg_holds_thread(const struct stepcg *cg, int proc_fd)
{
	scoped_free char *content = NULL;
	char path[PATH_MAX];
	int rc = file_read(proc_fd, "cgroup", &content);

	if (rc == -ENAMETOOLONG)
		return lists_thread(cg, proc_fd);
	if (rc < 0)
		return rc;
	if (proc_cgroup_parse(content, cg->controller, path, sizeof(path)) != 0)
		return 0;
	return path_is_within(path, cg->proc_path);
}

int stepcg_holds(const struct stepcg *cg, int proc_fd)
{
	scoped_close int threads_fd = -EBADF;
	scoped_closedir DIR *threads = NULL;
	struct proc_status leader;
	const char *name;
	int rc = stepcg_holds_thread(cg, proc_fd);

	/*
	 * On v1, a main thread that has exited shows as being in the root
	 * cgroup. If its process still has other threads, they decide.
	 */
	if (rc != 0 || proc_status_at(proc_fd, &leader) < 0 ||
	    leader.has_memory || leader.threads < 2)
		return rc;
	threads_fd = dir_open(proc_fd, "task");
	threads = dir_list(threads_fd);
	while (rc <= 0 && (name = dir_next(threads))) {
		scoped_close int thread_fd = dir_open(threads_fd, name);

		rc = thread_fd < 0 ? thread_fd :
				     stepcg_holds_thread(cg, thread_fd);
	}
	return rc;
}
