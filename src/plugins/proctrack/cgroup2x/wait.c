/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The wait at the end of a step. */
#include "plugins/proctrack/cgroup2x/wait.h"

#include "common/cgroup/empty.h"
#include "common/cgroup/kill.h"
#include "common/cgroup/notes.h"
#include "common/cgroup/thresholds.h"
#include "common/proc/proc.h"
#include "common/util/backoff.h"
#include "common/util/clock.h"
#include "plugins/proctrack/cgroup2x/thresholds.h"

/*
 * List the processes that the kernel leaves out of cgroup.procs because all of
 * their threads are exiting: see common/cgroup/empty.h.
 */
static void list_exiting(const struct stepcg *cg, struct pidlist *processes)
{
	const struct step_address address = stepcg_address(cg);
	struct proc_status status;

	unlisted_threads_find(&address, processes);
	for (size_t i = 0; i < processes->count; i++)
		if (proc_status_read(processes->pids[i], &status) == 0)
			processes->pids[i] = status.tgid;
	pidlist_sort(processes, 0);
}

/*
 * Add how many processes are left, and name one of them. This reads nothing
 * that can block on a stuck process.
 */
static void describe_survivors(const struct stepcg *cg, struct text *text)
{
	scoped_pidlist struct pidlist list = { 0 };
	struct proc_status status;

	/*
	 * slurmstepd's helpers are listed only if nothing else is left, because
	 * a helper may be the UnkillableStepProgram.
	 */
	stepcg_processes(cg, REACH_JOB, &list);
	if (!list.count && stepcg_has_unlisted(cg) > 0)
		list_exiting(cg, &list);
	if (!list.count)
		stepcg_processes(cg, REACH_HELPERS_TOO, &list);
	text_add(text, "%s left",
		 count_word(list.count, "process", "processes").str);
	if (list.count && proc_status_read(list.pids[0], &status) == 0)
		text_add(text, ", such as pid %d (%s), state %c", status.tgid,
			 status.name, status.state);
}

static void log_repeat(const struct stepcg *cg, int64_t left_ms,
		       struct reporter *reporter)
{
	struct text survivors = { 0 };

	if (!report_wants_debug(reporter))
		return;
	describe_survivors(cg, &survivors);
	report_log(reporter, REPORT_DEBUG,
		   "sent SIGKILL again: %s; %s to the deadline", survivors.str,
		   span_word(left_ms).str);
}

/*
 * Whom a repeated kill is for. It includes slurmstepd's helpers until Slurm's
 * kill timer may have fired, since one of them may then be the
 * UnkillableStepProgram. That timer may have started at a SIGKILL before the
 * wait began.
 */
static enum stepcg_reach reach_now(const struct stepcg *cg, int64_t start_ms,
				   int64_t timeout_ms)
{
	int64_t first_kill_ms = notes_read_kill(cg).first_ms;
	int64_t timer_start_ms = first_kill_ms ? first_kill_ms : start_ms;

	if (clock_now_ms() < timer_start_ms + timeout_ms)
		return REACH_HELPERS_TOO;
	return REACH_JOB;
}

bool wait_for_step(const struct stepcg *cg, int64_t timeout_ms, bool killed,
		   struct reporter *reporter, struct stuck_notice *notice)
{
	const unsigned int sparing = killed ? 0 : KILL_SPARE_DUMPING;
	const int64_t start_ms = clock_now_ms();
	const int64_t deadline_ms = start_ms + timeout_ms;
	struct text survivors = { 0 };
	int64_t now_ms = start_ms;
	int rc;

	if (!killed)
		stepcg_kill(cg, REACH_HELPERS_TOO, sparing);
	for (uint32_t attempt = 0;; attempt++) {
		int64_t next_ms = kill_next_ms(now_ms, deadline_ms, attempt);
		unsigned int flags = sparing;

		if (stepcg_await_empty(cg, REACH_HELPERS_TOO, next_ms))
			return true;
		if (next_ms == deadline_ms)
			break;
		stuck_notice_plan(notice, start_ms);
		if (attempt >= CHEAP_KILLS)
			flags |= KILL_BY_THREAD;
		stepcg_kill(cg, reach_now(cg, start_ms, timeout_ms), flags);
		now_ms = clock_now_ms();
		log_repeat(cg, MAX(deadline_ms - now_ms, 0), reporter);
	}

	now_ms = clock_now_ms();
	/* The deadline has come, so the last kill spares no core dump. */
	rc = stepcg_kill(cg, REACH_JOB, KILL_BY_THREAD);
	if (stepcg_await_empty(cg, REACH_HELPERS_TOO,
			       clock_now_ms() + WAIT_LAST_LOOK_MS))
		return true;
	describe_survivors(cg, &survivors);
	if (rc < 0)
		text_add(&survivors, "; the last SIGKILL failed: %s",
			 error_word(rc).str);
	report_log(reporter, REPORT_INFO, "gave up waiting after %.1f s: %s",
		   (double)(now_ms - start_ms) / SECOND_MS, survivors.str);
	/* Stay until Slurm's kill timer has fired. */
	return stepcg_await_empty(cg, REACH_HELPERS_TOO,
				  deadline_ms + WAIT_OUTLAST_MS);
}
