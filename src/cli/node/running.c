/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What this node's slurmd is running with, as against its files. */
#include "cli/node/running.h"

#include <fcntl.h>
#include <string.h>

#include "cli/filter.h"
#include "common/cgroup/job_lock.h"
#include "common/janitor_protocol.h"
#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/json.h"
#include "cli/output.h"

#define SINFO_LIMIT "5"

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

/* The janitor does not hear of it when an administrator resumes the node. */
int running_has_our_drain(const struct node *node)
{
	struct text path = node_spool_dir(node);
	scoped_json struct json_object *state = NULL;
	scoped_free char *content = NULL;
	scoped_free char *answer = NULL;

	text_add(&path, "/" STATE_FILE);
	if (file_read(AT_FDCWD, path.str, &content) == 0)
		state = json_tokener_parse(content);
	if (!*field_text(state, "ours"))
		return 0;
	setenv("SLURM_CONF", node->conf_path.str, 1);
	answer = filter_output((const char *const[]){
		"timeout", SINFO_LIMIT, "sinfo", "--noheader", "--all",
		"--Node", "--states=drain", "--nodes", node->name,
		"--format=%E", NULL });
	if (answer)
		return text_starts(answer, "Kill task failed");
	complain("sinfo has not said whether %s is drained", node->name);
	return -EIO;
}
