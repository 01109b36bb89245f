/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding the steps of a node, from outside them. */
#include "common/cgroup/scan.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"

/* The levels from the top of a tree down to a step. */
enum level {
	TOP,
	MIDDLE,
	JOB,
	STEP
};

/* A Slurm built for several daemons a machine puts the node in the names. */
static bool is_node_dir(const struct scan *scan, const char *name,
			const char *plain, const char *before,
			const char *after)
{
	struct text pattern = { 0 };

	text_add(&pattern, "%s%s%s", before, scan->node ? scan->node : "*",
		 after);
	return !strcmp(name, plain) || !fnmatch(pattern.str, name, 0);
}

/* From 26.05 a job's directory is named by "s" and 13 base-32 digits. */
static bool is_job(const char *name)
{
	return text_starts(name, "job_") ||
	       (*name == 's' && strlen(name) == 14 &&
		strspn(name + 1, "0123456789ABCDEFGHJKMNPQRSTVWXYZ") == 13);
}

static bool belongs(const struct scan *scan, enum level level, const char *name)
{
	bool v2 = scan->hierarchy == HIERARCHY_V2;

	switch (level) {
	case TOP:
		return v2 ? !fnmatch("*.slice", name, 0) :
			    is_node_dir(scan, name, "slurm", "slurm_", "");
	case MIDDLE:
		return v2 ? is_node_dir(scan, name, "slurmstepd.scope", "",
					"_slurmstepd.scope") :
			    text_starts(name, "uid_");
	case JOB:
		return is_job(name);
	default:
		return text_starts(name, "step_");
	}
}

static int visit_step(const struct scan *scan, const char *path)
{
	scoped_stepcg struct stepcg *cg = NULL;
	int rc = stepcg_open(&cg, scan->hierarchy, scan->mount, path);

	if (rc == 0)
		scan->step(cg, scan->data);
	return tree_vanished(rc) ? 0 : rc;
}

/* NOLINTNEXTLINE(misc-no-recursion): there are four levels */
static int descend(const struct scan *scan, const char *path, enum level level)
{
	scoped_closedir DIR *dir = NULL;
	char child[PATH_MAX];
	const char *name;
	bool bare = true;
	int rc = 0;

	snprintf(child, sizeof(child), "%s%s%s", scan->mount,
		 scan->hierarchy == HIERARCHY_V1 ? "/freezer" : "", path);
	dir = opendir(child);
	if (!dir)
		return tree_vanished(last_error()) ? 0 : last_error();
	while ((name = dir_next(dir))) {
		if (!belongs(scan, level, name))
			continue;
		bare = false;
		snprintf(child, sizeof(child), "%s/%s", path, name);
		keep_first_error(&rc, level == STEP ?
					      visit_step(scan, child) :
					      descend(scan, child, level + 1));
	}
	if (errno && !tree_vanished(last_error()))
		return last_error();
	if (level == STEP && bare && scan->bare_job)
		scan->bare_job(path, scan->data);
	return rc;
}

int scan_steps(const struct scan *scan)
{
	char top[PATH_MAX / 2] = "";
	char *last;

	/* In a container, Slurm builds on the cgroup of its init. */
	if (scan->hierarchy == HIERARCHY_V2)
		proc_cgroup_read(1, "", top, sizeof(top));
	last = strrchr(top, '/');
	if (last && (!last[1] || !strcmp(last, "/init.scope")))
		*last = '\0';
	return descend(scan, top, TOP);
}

void scan_name_step(const struct stepcg *cg, struct step_name *name)
{
	const char *step = strrchr(cg->path, '/');
	const char *job = memrchr(cg->path, '/', (size_t)(step - cg->path));
	const char *id = text_after(step, "/step_");
	uint64_t job_id = 0;

	*name = (struct step_name){ 0 };
	if (id)
		text_clean(name->step, sizeof(name->step), id, strlen(id));
	if (job)
		text_clean(name->job, sizeof(name->job), job + 1,
			   (size_t)(step - job - 1));
	text_number(text_after(name->job, "job_"), 10, &job_id);
	name->job_id = (uint32_t)job_id;
}
