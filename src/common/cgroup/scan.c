/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding the steps of a node, from outside them. */
#include "common/cgroup/scan.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "common/cgroup/tree.h"
#include "common/util/file.h"
#include "common/util/text.h"

/*
 * Whether name is plain, or is the node's name between before and after. Slurm
 * uses the second form when it is built for several slurmds on one machine.
 */
static bool is_node_dir(const struct scan *scan, const char *name,
			const char *plain, const char *before,
			const char *after)
{
	struct text pattern = { 0 };

	text_add(&pattern, "%s%s%s", before, scan->node ? scan->node : "*",
		 after);
	return !strcmp(name, plain) || !fnmatch(pattern.str, name, 0);
}

/*
 * From Slurm 26.05 a job's directory can be named by its SLUID, the id of one
 * run of the job: an "s" and 13 base-32 digits. Returns 0 for any other name.
 */
static uint64_t sluid_of(const char *name)
{
	static const char digits[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
	uint64_t sluid = 0;

	if (*name != 's' || strlen(name) != 14 ||
	    strspn(name + 1, digits) != 13)
		return 0;
	while (*++name)
		sluid = sluid << 5 | (uint64_t)(strchr(digits, *name) - digits);
	return sluid;
}

bool scan_wants(const struct scan *scan, enum scan_level level,
		const char *name)
{
	bool v2 = scan->layout->hierarchy == HIERARCHY_V2;

	switch (level) {
	case SCAN_OUTER:
		return is_node_dir(scan, name, "slurm", "slurm_", "");
	case SCAN_INNER:
		return v2 ? is_node_dir(scan, name, "slurmstepd.scope", "",
					"_slurmstepd.scope") :
			    text_starts(name, "uid_");
	case SCAN_JOB:
		return text_starts(name, "job_") || sluid_of(name);
	default:
		return text_starts(name, "step_");
	}
}

void scan_locate(const struct layout *layout, const char *path, char *to)
{
	snprintf(to, PATH_MAX, "%s%s%s", layout->mount,
		 layout->hierarchy == HIERARCHY_V1 ? "/freezer" : "", path);
}

/* NOLINTNEXTLINE(misc-no-recursion): there are five levels */
int scan_from(const struct scan *scan, const char *path, enum scan_level level)
{
	scoped_closedir DIR *dir = NULL;
	char child[PATH_MAX];
	const char *name;
	int rc = 0;

	tree_note_error(&rc, scan->visit(path, level, scan->data));
	if (level == SCAN_STEP)
		return rc;
	scan_locate(scan->layout, path, child);
	dir = opendir(child);
	while ((name = dir_next(dir))) {
		if (!scan_wants(scan, level + 1, name))
			continue;
		snprintf(child, sizeof(child), "%s/%s", path, name);
		keep_first_error(&rc, scan_from(scan, child, level + 1));
	}
	if (errno)
		tree_note_error(&rc, last_error());
	return rc;
}

static bool has_slurms_dir(const struct scan *scan, const char *path,
			   enum scan_level level)
{
	scoped_closedir DIR *dir = NULL;
	char location[PATH_MAX];
	const char *name;

	scan_locate(scan->layout, path, location);
	dir = opendir(location);
	while ((name = dir_next(dir)))
		if (scan_wants(scan, level + 1, name))
			return true;
	return false;
}

int scan_all(const struct scan *scan)
{
	const char *top = scan->layout->slice;
	enum scan_level level =
		scan->layout->hierarchy == HIERARCHY_V2 ? SCAN_OUTER : SCAN_TOP;
	int rc = scan_from(scan, top, level);

	return rc == 0 && !has_slurms_dir(scan, top, level) ? -ENOENT : rc;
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
	name->sluid = sluid_of(name->job);
}
