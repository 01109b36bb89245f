/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Steps with very many processes, and the fork bombs among them. */
#include "common/cgroup/crowd.h"

#include <signal.h>

#include "common/cgroup/pids.h"
#include "common/proc/proc.h"

/* With the default PidsPerCpu, 256 processes for each CPU. */
#define BOMB_SHARE_OF_CAP 16

static bool has_hit_cap(const struct stepcg *cg)
{
	scoped_close int events_fd = pids_open_events(cg);

	return pids_were_refused(cg, events_fd) > 0;
}

bool crowd_is_bomb(const struct stepcg *cg, bool starves_stepd)
{
	scoped_pidlist struct pidlist processes = { 0 };
	uint64_t least = MAX(CROWD, pids_cap(cg) / BOMB_SHARE_OF_CAP);

	if (pids_current(cg) < least || (!starves_stepd && !has_hit_cap(cg)))
		return false;
	stepcg_processes(cg, REACH_JOB, &processes);
	return processes.count >= least;
}

/* A blocked SIGTERM says nothing: shells and the C library block it to fork. */
bool crowd_needs_grace(pid_t stepd)
{
	scoped_pidlist struct pidlist tasks = { 0 };

	if (proc_children(stepd, &tasks) < 0)
		return true;
	for (size_t i = 0; i < tasks.count; i++) {
		struct proc_status status;

		if (proc_status_read(tasks.pids[i], &status) < 0 ||
		    status.dumping ||
		    (!proc_is_dying(&status) &&
		     (status.caught & SIGNAL_BIT(SIGTERM))))
			return true;
	}
	return false;
}
