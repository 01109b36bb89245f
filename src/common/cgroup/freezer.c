/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Freezing and thawing a step. */
#include "common/cgroup/freezer.h"

#include <fcntl.h>

#include "common/cgroup/thresholds.h"
#include "common/cgroup/tree.h"
#include "common/util/file.h"
#include "common/util/text.h"

int freezer_set(const struct stepcg *cg, int dir_fd, bool frozen)
{
	const struct backend *backend = cg->backend;

	return file_write(dir_fd, backend->freezer_file,
			  frozen ? backend->frozen : backend->thawed);
}

int stepcg_suspend(const struct stepcg *cg, bool suspend)
{
	return freezer_set(cg, cg->user_fd, suspend);
}

bool stepcg_is_suspended(const struct stepcg *cg)
{
	scoped_free char *state = NULL;

	return file_read(cg->user_fd, cg->backend->freezer_file, &state) == 0 &&
	       !text_starts(state, cg->backend->thawed);
}

static int thaw_one(int dir_fd, void *data)
{
	(void)data;
	return file_write(dir_fd, "freezer.state", "THAWED");
}

/*
 * On v1 a frozen process does not die of SIGKILL, and a job may have frozen
 * cgroups of its own. So every cgroup of the step is thawed there. On v2 a
 * frozen process does die, and only the top of the tasks' tree is thawed.
 */
int stepcg_thaw_after_kill(const struct stepcg *cg)
{
	const struct tree_visitor thawer = { .enter = thaw_one };
	bool v1 = cg->hierarchy == HIERARCHY_V1;
	int rc = 0;

	if (cg->user_fd < 0)
		return 0;
	for (int i = 0; i < FREEZER_TRIES; i++) {
		if (v1)
			rc = tree_walk(cg->user_fd, &thawer);
		else
			rc = freezer_set(cg, cg->user_fd, false);
		if (rc >= 0 || tree_vanished(rc))
			break;
	}
	return tree_vanished(rc) ? 0 : rc;
}
