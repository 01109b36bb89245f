/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Who may be held: a main thread that is asleep in a plain wait for its child.
 * Such a thread is doing nothing else, and the kernel restarts its call after a
 * freeze. To the job, the child has merely taken longer to die.
 */
#ifndef CGROUP2X_TASK_STORM_WAITER_H
#define CGROUP2X_TASK_STORM_WAITER_H

#include "plugins/task/cgroup2x/storm/holder.h"

struct waiter {
	bool is_in_plain_wait; /* one that only a child's exit ends */
	pid_t waits_for; /* in its own pid namespace; 0 for any child */
	bool is_dash;
	struct proc_status status;
	struct proc_stat stat;
};

/* Fill in the first two fields from the content of /proc/PID/syscall. */
void waiter_parse_call(const char *content, struct waiter *waiter);

/*
 * A pure function. child is the pid that the child has in its own pid
 * namespace, or 0 if any child will do.
 */
bool waiter_may_be_held(const struct waiter *waiter, pid_t child);

/* The same of a process as it is now. This and the next can block. */
bool waiter_is_ready(pid_t pid, pid_t child);

/*
 * Freeze the main thread until until_ms, if it may be held. Returns whether it
 * is now frozen in its wait. A thread that was caught elsewhere is let go.
 */
bool waiter_freeze(const struct step *step, struct holder *holder, pid_t pid,
		   pid_t child, int64_t until_ms);

/* Let go of a thread that was frozen at since_ms, after it had left its wait.
 */
void waiter_undo_freeze(const struct step *step, struct holder *holder,
			pid_t pid, int64_t since_ms);

#endif
