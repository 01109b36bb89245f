/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What this node's slurmd is running with, as against its files. */
#include "cli/node/running.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/node/sinfo.h"
#include "common/cgroup/job_lock.h"
#include "common/janitor_protocol.h"
#include "common/proc/proc.h"
#include "common/util/file.h"
#include "cli/output.h"

#define ASKED_FILE "cgroup2x.asked"

struct running running_inspect(const struct node *node)
{
	scoped_free char *maps = NULL;
	pid_t pid = 0;
	struct running running = { .has_slurmd = node_find_slurmd(node, &pid) };

	if (!pid || proc_read(pid, "maps", &maps) < 0)
		return running;
	running.is_known = true;
	running.has_proctrack = strstr(maps, "/proctrack_cgroup2x.so");
	running.has_task = strstr(maps, "/task_cgroup2x.so");
	running.is_replaced = strstr(maps, "_cgroup2x.so (deleted)");
	running.has_janitor = job_lock_has_janitor(node_spool_dir(node).str);
	return running;
}

static struct timespec changed_at(int spool_fd, const char *name)
{
	struct stat status = { 0 };

	fstatat(spool_fd, name, &status, 0);
	return status.st_mtim;
}

/*
 * The janitor saves its state whenever it reads the node's, which it does
 * around every drain for a stuck step. It does not hear of a resume by hand. So
 * once sinfo has shown no such drain, ASKED_FILE gets the time of that state,
 * and sinfo is not asked again until there is a newer one.
 */
int running_has_our_drain(const struct node *node, bool has_stuck_step)
{
	scoped_close int spool_fd = file_open(
		AT_FDCWD, node_spool_dir(node).str, O_RDONLY | O_DIRECTORY);
	const struct timespec saved = changed_at(spool_fd, STATE_FILE);
	const struct timespec known = changed_at(spool_fd, ASKED_FILE);
	scoped_json struct json_object *answer = NULL;
	bool is_drained;

	if (!has_stuck_step && saved.tv_sec == known.tv_sec &&
	    saved.tv_nsec == known.tv_nsec)
		return 0;
	answer = sinfo_ask(node->conf_path.str, node->name);
	if (!answer) {
		complain("sinfo has not said whether %s is drained",
			 node->name);
		return -EIO;
	}
	is_drained =
		sinfo_service(answer, node->name) == SERVICE_OUT_STUCK ||
		sinfo_service(answer, node->name) == SERVICE_OUT_STUCK_AND_DOWN;
	if (file_replace(spool_fd, ASKED_FILE, "", 0644) == 0 && !is_drained)
		utimensat(spool_fd, ASKED_FILE,
			  (struct timespec[]){ saved, saved }, 0);
	return is_drained;
}
