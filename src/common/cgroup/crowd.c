/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Steps with very many processes, and the fork bombs among them. */
#include "common/cgroup/crowd.h"

#include <signal.h>

#include "common/cgroup/memory.h"
#include "common/cgroup/pids.h"
#include "common/proc/proc.h"

/* With the default PidsPerCpu, 256 processes for each CPU. */
#define BOMB_SHARE_OF_CAP 16

static bool has_hit_cap(const struct stepcg *cg)
{
	scoped_close int events_fd = pids_open_events(cg);

	return pids_were_refused(cg, events_fd) > 0;
}

static bool fills_its_memory(const struct stepcg *cg)
{
	struct memory_usage usage;

	memory_read_sizes(cg, &usage);
	return memory_fills(usage.step_bytes, usage.step_limit_bytes);
}

/* Most steps are no crowd, and their cap is then not read. */
static bool is_enough(const struct stepcg *cg, uint64_t count)
{
	return count >= CROWD && count >= pids_cap(cg) / BOMB_SHARE_OF_CAP;
}

bool crowd_may_be_bomb(const struct stepcg *cg, bool starves_stepd)
{
	return is_enough(cg, pids_current(cg)) &&
	       (starves_stepd || has_hit_cap(cg) || fills_its_memory(cg));
}

size_t crowd_bomb_size(const struct stepcg *cg)
{
	scoped_pidlist struct pidlist processes = { 0 };

	stepcg_processes(cg, REACH_JOB, &processes);
	return is_enough(cg, processes.count) ? processes.count : 0;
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
