/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A step's cgroup as one handle. */
#include "common/cgroup/step.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include "common/cgroup/backend.h"
#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"

enum hierarchy hierarchy_at(const char *mount)
{
	struct statfs fs;

	return statfs(mount, &fs) == 0 && fs.f_type == CGROUP2_SUPER_MAGIC ?
		       HIERARCHY_V2 :
		       HIERARCHY_V1;
}

const struct backend *backend_for(enum hierarchy hierarchy)
{
	return hierarchy == HIERARCHY_V2 ? &backend_v2 : &backend_v1;
}

int backend_open_dir(const struct stepcg *cg, const char *controller,
		     const char *suffix)
{
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/%s%s%s", cg->mount, controller,
		     cg->path, suffix) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	return dir_open(AT_FDCWD, path);
}

int backend_check_dirs(const struct stepcg *cg)
{
	int rc = 0;

	tree_note_error(&rc, cg->user_fd);
	tree_note_error(&rc, cg->memory_fd);
	tree_note_error(&rc, cg->job_memory_fd);
	return rc;
}

int stepcg_open(struct stepcg **cg, enum hierarchy hierarchy, const char *mount,
		const char *path)
{
	struct stepcg *made = malloc(sizeof(*made));
	int rc;

	if (!made)
		return -ENOMEM;
	*made = (struct stepcg){
		.hierarchy = hierarchy,
		.backend = backend_for(hierarchy),
		.mount = strdup(mount),
		.path = strdup(path),
		.step_fd = -EBADF,
		.user_fd = -EBADF,
		.memory_fd = -EBADF,
		.job_memory_fd = -EBADF,
	};
	rc = made->mount && made->path ? made->backend->open(made) : -ENOMEM;
	if (rc < 0)
		stepcg_close(made);
	else
		*cg = made;
	return rc;
}

/* slurmstepd is in its step's directory, below it, or (v1) just above. */
static int find_own_path(const char *controller, const char *step, char *path,
			 size_t size)
{
	struct text name = { 0 };
	char *end;
	int rc = proc_cgroup_read(getpid(), controller, path, size);

	if (rc < 0)
		return rc;
	text_add(&name, "/step_%s", step);
	end = strrchr(path, '/');
	if (end && !*controller && !strcmp(end, "/slurm")) {
		*end = '\0';
	} else if (*controller && text_starts(end, "/job_")) {
		end = path + strlen(path);
		text_copy(end, size - strlen(path), name.str);
	}
	end = strrchr(path, '/');
	return end && !strcmp(end, name.str) ? 0 : -ENOENT;
}

int stepcg_open_own(struct stepcg **cg, const char *mount, const char *step)
{
	enum hierarchy hierarchy = hierarchy_at(mount);
	bool v2 = hierarchy == HIERARCHY_V2;
	char path[PATH_MAX];
	int rc = find_own_path(v2 ? "" : "freezer", step, path, sizeof(path));

	if (rc < 0 && !v2)
		rc = find_own_path("memory", step, path, sizeof(path));
	if (rc == 0)
		rc = stepcg_open(cg, hierarchy, mount, path);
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
	free(cg->path);
	free(cg);
}

void stepcg_release(struct stepcg **cg)
{
	stepcg_close(*cg);
}

static int list_ids(const struct stepcg *cg, const char *file,
		    enum stepcg_reach reach, struct pidlist *list)
{
	int rc = tree_list(cg->step_fd, file,
			   reach == REACH_JOB ? cg->backend->helpers_dir : NULL,
			   list);

	pidlist_settle(list, cg->stepd);
	return rc;
}

int stepcg_processes(const struct stepcg *cg, enum stepcg_reach reach,
		     struct pidlist *list)
{
	return list_ids(cg, "cgroup.procs", reach, list);
}

/* Signal 0 to a thread succeeds only if it belongs to that process. */
static bool is_stepds(const struct stepcg *cg, pid_t tid)
{
	return cg->stepd && syscall(SYS_tgkill, cg->stepd, tid, 0) == 0;
}

int stepcg_threads(const struct stepcg *cg, enum stepcg_reach reach,
		   struct pidlist *list)
{
	int rc = list_ids(cg, cg->backend->threads_file, reach, list);
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++)
		if (!is_stepds(cg, list->pids[i]))
			list->pids[kept++] = list->pids[i];
	list->count = kept;
	return rc;
}

pid_t stepcg_find_stepd(const struct stepcg *cg)
{
	scoped_pidlist struct pidlist list = { 0 };
	scoped_free char *content = NULL;

	if (file_read(cg->step_fd, cg->backend->stepd_procs, &content) == 0)
		pidlist_parse(&list, content);
	for (size_t i = 0; i < list.count; i++) {
		struct proc_status status;

		if (proc_status_read(list.pids[i], &status) == 0 &&
		    !strcmp(status.name, "slurmstepd") &&
		    !proc_is_dying(&status))
			return list.pids[i];
	}
	return 0;
}

int stepcg_holds_thread(const struct stepcg *cg, int proc_fd)
{
	scoped_free char *content = NULL;
	char path[PATH_MAX];
	int rc = file_read(proc_fd, "cgroup", &content);

	/* Only a job nests cgroups too deep for the kernel to name them. */
	if (rc == -ENAMETOOLONG)
		return 1;
	if (rc < 0)
		return rc;
	return !proc_cgroup_parse(content, cg->controller, path,
				  sizeof(path)) &&
	       path_is_within(path, cg->path);
}

int stepcg_holds(const struct stepcg *cg, int proc_fd)
{
	scoped_close int threads_fd = -EBADF;
	scoped_closedir DIR *threads = NULL;
	struct proc_status leader;
	const char *name;
	int rc = stepcg_holds_thread(cg, proc_fd);

	/* v1 shows a main thread that has exited in the root cgroup. */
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

int stepcg_suspend(const struct stepcg *cg, bool suspend)
{
	const struct backend *backend = cg->backend;

	return file_write(cg->user_fd, backend->freezer_file,
			  suspend ? backend->frozen : backend->thawed);
}

static bool is_frozen(const struct stepcg *cg, int dir_fd)
{
	scoped_free char *state = NULL;

	return file_read(dir_fd, cg->backend->freezer_file, &state) == 0 &&
	       !text_starts(state, cg->backend->thawed);
}

bool stepcg_is_suspended(const struct stepcg *cg)
{
	return is_frozen(cg, cg->user_fd);
}

bool stepcg_can_pause(const struct stepcg *cg)
{
	return cg->hierarchy == HIERARCHY_V2 &&
	       faccessat(cg->user_fd, cg->backend->freezer_file, F_OK, 0) == 0;
}

int stepcg_pause(const struct stepcg *cg, bool pause)
{
	scoped_closedir DIR *user = NULL;
	const char *name;
	int rc = 0;

	if (cg->hierarchy != HIERARCHY_V2 || (pause && !stepcg_can_pause(cg)))
		return -EOPNOTSUPP;
	user = dir_list(cg->user_fd);
	while ((name = dir_next(user))) {
		struct text file = { 0 };

		if (!text_starts(name, "task_"))
			continue;
		text_add(&file, "%s/%s", name, cg->backend->freezer_file);
		tree_note_error(&rc, file_write(cg->user_fd, file.str,
						pause ? "1" : "0"));
	}
	if (errno && cg->user_fd >= 0)
		tree_note_error(&rc, last_error());
	return rc;
}

bool stepcg_is_paused(const struct stepcg *cg)
{
	scoped_closedir DIR *user = NULL;
	const char *name;

	if (stepcg_can_pause(cg))
		user = dir_list(cg->user_fd);
	while ((name = dir_next(user))) {
		scoped_close int task = text_starts(name, "task_") ?
						dir_open(cg->user_fd, name) :
						-ENOENT;

		if (task >= 0 && is_frozen(cg, task))
			return true;
	}
	return false;
}
