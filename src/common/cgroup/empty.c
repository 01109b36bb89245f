/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a step is empty, and how to find unlisted threads. */
#include "common/cgroup/empty.h"

#include <fcntl.h>

#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "common/util/file.h"

/*
 * Whether cgroup.events shows a thread in or below part, a child of step_X.
 * Returns 1, 0 or a negative errno. It is 0 if the part does not exist, and
 * always 0 on v1.
 */
static int is_populated(const struct stepcg *cg, const char *part)
{
	struct text file = { 0 };
	uint64_t populated = 0;
	int rc;

	if (cg->hierarchy != HIERARCHY_V2)
		return 0;
	text_add(&file, "%s/cgroup.events", part);
	rc = file_read_key(cg->step_fd, file.str, "populated", &populated);
	if (rc < 0)
		return tree_vanished(rc) ? 0 : rc;
	return populated != 0;
}

bool stepcg_is_empty(const struct stepcg *cg, enum stepcg_reach reach)
{
	scoped_pidlist struct pidlist list = { 0 };

	if (is_populated(cg, "user") || is_populated(cg, EPILOG_DIR))
		return false;
	if (reach == REACH_HELPERS_TOO && !cg->stepd &&
	    is_populated(cg, cg->backend->helpers_dir))
		return false;
	return stepcg_processes(cg, reach, &list) == 0 && !list.count;
}

/*
 * Whether part is populated and yet lists no thread. The list must be read
 * first. In the other order, a last thread that exits between the two reads
 * would be taken for an unlisted one.
 */
static int hides_threads(const struct stepcg *cg, const char *part)
{
	scoped_close int fd = dir_open(cg->step_fd, part);
	scoped_pidlist struct pidlist threads = { 0 };
	int rc = fd < 0 ? fd : tree_list(fd, "cgroup.threads", NULL, &threads);

	if (threads.count || tree_vanished(rc))
		return 0;
	return rc < 0 ? rc : is_populated(cg, part);
}

int stepcg_has_unlisted(const struct stepcg *cg)
{
	const char *const parts[] = { "user", EPILOG_DIR,
				      cg->backend->helpers_dir };
	int rc = 0;

	if (cg->hierarchy != HIERARCHY_V2)
		return 0;
	for (size_t i = 0; rc == 0 && i < COUNT_OF(parts); i++)
		rc = hides_threads(cg, parts[i]);
	return rc;
}

struct step_address stepcg_address(const struct stepcg *cg)
{
	struct step_address address = { 0 };

	text_add(&address.dir, "%s%s", cg->mount, cg->path);
	text_add(&address.proc_path, "%s", cg->proc_path);
	return address;
}

/*
 * Collect every thread whose process /proc places in the step. Then keep those
 * that the step's own lists leave out.
 */
int unlisted_threads_find(const struct step_address *step,
			  struct pidlist *threads)
{
	scoped_close int step_fd = dir_open(AT_FDCWD, step->dir.str);
	scoped_pidlist struct pidlist processes = { 0 };
	scoped_pidlist struct pidlist listed = { 0 };
	scoped_pidlist struct pidlist found = { 0 };
	int rc = step_fd < 0 ? step_fd : proc_all(&processes);

	for (size_t i = 0; i < processes.count; i++) {
		const pid_t pid = processes.pids[i];
		char path[PATH_MAX];
		int read_rc = proc_cgroup_read(pid, "", path, sizeof(path));

		if (read_rc == 0 && path_is_within(path, step->proc_path.str))
			read_rc = proc_threads(pid, &found);
		/*
		 * Any job can make a cgroup whose path is too long for /proc to
		 * show. A process there must not fail the search.
		 */
		if (read_rc != -ENAMETOOLONG)
			proc_note_error(&rc, read_rc);
	}
	if (rc == 0)
		rc = tree_list(step_fd, "cgroup.threads", NULL, &listed);
	pidlist_sort(&listed, 0);
	/*
	 * Zombies, and threads that have just gone, are missing from the lists
	 * too. They are not stuck, so they are left out.
	 */
	for (size_t i = 0; rc == 0 && i < found.count; i++) {
		struct proc_status status;
		int read_rc;

		if (pidlist_has(&listed, found.pids[i]))
			continue;
		read_rc = proc_status_read(found.pids[i], &status);
		if (read_rc == 0 && status.state != 'Z' && status.state != 'X')
			read_rc = pidlist_add(threads, found.pids[i]);
		proc_note_error(&rc, read_rc);
	}
	return rc;
}
