/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processes that belong to the open round. */
#include "plugins/task/cgroup2x/monitor/members.h"

#include "common/cgroup/notes.h"
#include "common/policy/round.h"
#include "common/proc/proc.h"

/*
 * A killed step retries nothing. This is asked again for each process, because
 * to go on examining thousands would take the CPU that they need to exit.
 */
static bool is_killed(const struct stepcg *cg)
{
	return notes_time_ms(cg, NOTE_KILL) != 0;
}

static bool is_doomed(pid_t pid)
{
	struct proc_status status;

	return proc_status_read(pid, &status) < 0 || proc_is_dying(&status);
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

		closely = closely && !is_killed(cg);
		if (pidlist_has(&present, pid) && !(closely && is_doomed(pid)))
			members->pids[members->count++] = pid;
	}
	return before - members->count;
}

static bool was_there(pid_t pid, int64_t unseen_ms, int64_t seen_ms)
{
	struct proc_stat stat;

	return proc_stat_read(pid, &stat) == 0 &&
	       round_admits(stat.born_ms, unseen_ms, seen_ms);
}

void members_enrol(struct pidlist *members, const struct stepcg *cg,
		   bool frozen, int64_t unseen_ms, int64_t seen_ms)
{
	size_t listed;

	members->count = 0;
	stepcg_processes(cg, REACH_JOB, members);
	listed = members->count;
	members->count = 0;
	for (size_t i = 0; i < listed && !is_killed(cg); i++) {
		pid_t pid = members->pids[i];

		if (!is_doomed(pid) &&
		    (frozen || was_there(pid, unseen_ms, seen_ms)))
			members->pids[members->count++] = pid;
	}
}
