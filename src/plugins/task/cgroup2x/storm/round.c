/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether an OOM kill opens a new round, and the members of the latest one. */
#include "plugins/task/cgroup2x/storm/round.h"

#include "common/cgroup/notes.h"
#include "common/proc/proc.h"
#include "common/proc/thresholds.h"
#include "common/util/base.h"
#include "plugins/task/cgroup2x/storm/thresholds.h"

bool round_admits(int64_t born_ms, int64_t unseen_ms, int64_t seen_ms)
{
	return born_ms + PROC_TICK_MS <=
	       MAX(unseen_ms, seen_ms - KILL_UNSEEN_MS);
}

bool round_add_reading(struct round_count *count, uint64_t kills,
		       uint64_t gone_before, uint64_t gone_after)
{
	uint64_t gone = count->carried + gone_before + gone_after;
	uint64_t gone_without_kill = growth(kills, gone);

	count->carried = MIN(gone_after, gone_without_kill);
	return kills > gone;
}

/*
 * Whether the step has been sent SIGKILL, after which it retries nothing. The
 * loops below ask this again for each process. To go on reading thousands of
 * processes would take the CPU time that they need to exit.
 */
static bool is_killed(const struct stepcg *cg)
{
	return notes_read_kill(cg).first_ms != 0;
}

/*
 * Whether the process has gone or is dying. One that cannot be read counts as
 * alive. It then stays a member, and throttle does not take it for a new
 * process.
 */
static bool is_doomed(pid_t pid)
{
	struct proc_status status;
	int rc = proc_status_read(pid, &status);

	return rc < 0 ? proc_vanished(rc) : proc_is_dying(&status);
}

uint64_t members_drop(struct pidlist *members, const struct stepcg *cg,
		      bool closely)
{
	scoped_pidlist struct pidlist present = { 0 };
	size_t before = members->count;

	if (!before || stepcg_processes(cg, REACH_JOB, &present) < 0)
		return 0;
	members->count = 0;
	for (size_t i = 0; i < before; i++) {
		pid_t pid = members->pids[i];

		if (closely && is_killed(cg))
			closely = false;
		if (!pidlist_has(&present, pid) || (closely && is_doomed(pid)))
			continue;
		members->pids[members->count++] = pid;
	}
	return before - members->count;
}

static bool was_there(pid_t pid, int64_t unseen_ms, int64_t seen_ms)
{
	struct proc_stat stat;
	int rc = proc_stat_read(pid, &stat);

	return rc < 0 ? !proc_vanished(rc) :
			round_admits(stat.born_ms, unseen_ms, seen_ms);
}

void members_enrol(struct pidlist *members, const struct stepcg *cg,
		   int64_t unseen_ms, int64_t seen_ms)
{
	scoped_pidlist struct pidlist list = { 0 };

	if (stepcg_processes(cg, REACH_JOB, &list) < 0)
		return;
	pidlist_subtract(&list, members);
	for (size_t i = 0; i < list.count && !is_killed(cg); i++)
		if (!is_doomed(list.pids[i]) &&
		    was_there(list.pids[i], unseen_ms, seen_ms))
			pidlist_add(members, list.pids[i]);
	pidlist_sort(members, 0);
}
