/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a step's slurmstepd lives. */
#include "common/cgroup/stepd.h"

#include <string.h>

#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "common/util/file.h"

/*
 * "slurmd -d" can run slurmstepd under any name. So with an owner note, any
 * process of root's may be slurmstepd, and its start time decides. Only its
 * saved uid is always root's: to open a terminal, it takes the user's real uid
 * too. Without a note, only the name can tell.
 */
static bool may_be_stepd(const struct proc_status *status,
			 const struct step_owner *owner)
{
	if (proc_is_dying(status))
		return false;
	return owner ? status->saved_uid == 0 :
		       !strcmp(status->name, "slurmstepd");
}

/* Describe the process if it is the step's slurmstepd. Otherwise pid is 0. */
static struct stepd_process examine(pid_t pid, const struct step_owner *owner)
{
	const struct stepd_process none = { 0 };
	struct proc_status status;
	struct proc_stat stat = { 0 };
	int rc = proc_status_read(pid, &status);

	/*
	 * Rule out users' processes first: reading their "stat" could block.
	 * Without a note, pid is from a cgroup that users cannot enter.
	 */
	if (rc == 0 && !may_be_stepd(&status, owner))
		return none;
	if (rc == 0)
		rc = proc_stat_read(pid, &stat);
	if (proc_vanished(rc) ||
	    (rc == 0 && owner && stat.start_ticks != owner->stepd_start_ticks))
		return none;
	/* A process that cannot be read is not taken for dead. */
	return (struct stepd_process){ .pid = pid, .born_ms = stat.born_ms };
}

struct stepd_process stepd_find(const struct stepcg *cg,
				const struct step_owner *owner)
{
	scoped_pidlist struct pidlist list = { 0 };
	scoped_free char *content = NULL;
	struct stepd_process found = { 0 };
	int rc;

	/*
	 * Try the noted pid first: slurmstepd leaves its cgroup before it
	 * exits.
	 */
	if (owner)
		found = examine(owner->stepd, owner);
	if (found.pid)
		return found;
	/*
	 * The noted pid is wrong if we are in another pid namespace than
	 * slurmstepd. The cgroup's list gives pids as our namespace has them.
	 */
	rc = file_read(cg->step_fd, cg->backend->stepd_procs, &content);
	if (rc == 0)
		rc = pidlist_parse(&list, content);
	for (size_t i = 0; !found.pid && i < list.count; i++)
		found = examine(list.pids[i], owner);
	if (!found.pid)
		tree_note_error(&found.error, rc);
	return found;
}

bool stepd_lives(const struct step_owner *owner)
{
	return examine(owner->stepd, owner).pid != 0;
}
