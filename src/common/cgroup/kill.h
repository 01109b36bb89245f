/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Signalling a step's processes, waiting for them, and listing survivors. */
#ifndef CGROUP2X_CGROUP_KILL_H
#define CGROUP2X_CGROUP_KILL_H

#include "common/cgroup/stepcg.h"

enum kill_flag {
	/* Leave a process that is writing its core file to finish. */
	KILL_SPARE_DUMPING = 1 << 0,
	/* Go by threads, which also finds those that have left their leader. */
	KILL_BY_THREAD = 1 << 1,
};

/* SIGKILL to the tasks and whoever else is in reach, then a thaw. No wait. */
int stepcg_kill(const struct stepcg *cg, enum stepcg_reach reach,
		unsigned int flags);

/* Any signal, to every process or, if parent is not 0, to its children. */
int stepcg_signal(const struct stepcg *cg, int signal, pid_t parent);

/*
 * SIGCONT and SIGTERM to the step's tasks, as for a cancel. If those or their
 * slurmstepd are gone, to each process whose parent is not in the step. Fails
 * only if an error has kept the signal from all of them.
 */
int stepcg_terminate(const struct stepcg *cg, enum stepcg_reach reach,
		     bool children_too);

bool stepcg_is_dumping(const struct stepcg *cg, enum stepcg_reach reach);

/*
 * A descriptor that gives POLLPRI when the job's last process has gone.
 * Negative if there is none now, or if the kernel cannot tell.
 */
int stepcg_watch_empty(const struct stepcg *cg);

/* Whether the step is empty, having waited for that until until_ms at most. */
bool stepcg_await_empty(const struct stepcg *cg, enum stepcg_reach reach,
			int64_t until_ms);

/*
 * A thread that has SIGKILL pending always counts. So does one in its exit, if
 * it is a task's or is blocked there.
 */
enum survivors {
	SURVIVORS_DYING, /* and no other */
	/* No other either, but unlisted ones are searched for even beside a
	 * later run's tasks. That is slow. */
	SURVIVORS_EARLIER_RUN,
	SURVIVORS_TASKS, /* so does every thread of the tasks */
	SURVIVORS_JOB, /* and of the task epilog */
	SURVIVORS_ALL, /* and every helper's */
};

/* If the kernel lists none but has some, the list has just UNLISTED_THREADS. */
int survivors_list(const struct stepcg *cg, enum survivors which,
		   struct pidlist *threads);

/* When the kill after number attempt is due; never later than the deadline. */
int64_t kill_next_ms(int64_t now_ms, int64_t deadline_ms, uint32_t attempt);

#endif
