/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who is still there in a step that has been sent SIGKILL. */
#include "common/cgroup/survivors.h"

#include "common/proc/proc.h"

int survivors_list(const struct stepcg *cg, struct pidlist *threads)
{
	scoped_pidlist struct pidlist job = { 0 };
	int rc = stepcg_threads(cg, REACH_JOB, &job);
	size_t kept = 0;

	keep_first_error(&rc, stepcg_threads(cg, REACH_HELPERS_TOO, threads));
	for (size_t i = 0; i < threads->count; i++) {
		pid_t tid = threads->pids[i];
		struct proc_status status;

		if (pidlist_has(&job, tid) ||
		    (!proc_status_read(tid, &status) && proc_is_dying(&status)))
			threads->pids[kept++] = tid;
	}
	threads->count = kept;
	return rc;
}
