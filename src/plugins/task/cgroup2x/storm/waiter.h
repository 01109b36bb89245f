/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether a parent can be held without harm, and the freeze of one that can.
 *
 * A "waiter" is a main thread that is asleep in a plain wait for its child: a
 * wait4() or waitid() that only the child's exit ends. Such a thread is doing
 * nothing else, and the kernel restarts its call after a freeze. To the job,
 * the child has merely taken longer to die.
 */
#ifndef CGROUP2X_TASK_STORM_WAITER_H
#define CGROUP2X_TASK_STORM_WAITER_H

#include "plugins/task/cgroup2x/storm/holder.h"

/* Pass this as the child, below, if a wait for any child will do. */
#define ANY_CHILD 0

/* What /proc shows of a parent's main thread. */
struct waiter {
	bool is_in_plain_wait;
	/*
	 * The pid that it waits for, in its own pid namespace. This is 0 if the
	 * call names no pid, as in a wait for any child, a group or a pidfd.
	 */
	pid_t waits_for;
	bool is_dash; /* true if its program is the shell dash */
	struct proc_status status;
	struct proc_stat stat;
};

/* Fill in the first two fields from the content of /proc/PID/syscall. */
void waiter_parse_call(const char *content, struct waiter *waiter);

/*
 * Whether the thread is waiting for child, and would lose nothing by a hold.
 * child is a pid in the child's own pid namespace, or ANY_CHILD. This is a pure
 * function.
 */
bool waiter_may_be_held(const struct waiter *waiter, pid_t child);

/* Read a process from /proc, and ask waiter_may_be_held(). This can block. */
bool waiter_is_ready(pid_t pid, pid_t child);

/*
 * Hold the main thread of pid until until_ms, if it may be held. Returns
 * whether it is frozen in its wait. A thread that left its wait just before the
 * freeze is let go again. This can block.
 */
bool waiter_freeze(const struct step *step, struct holder *holder, pid_t pid,
		   pid_t child, int64_t until_ms);

/*
 * Let go of a thread that turns out to have been frozen outside its wait, and
 * say so in the debug log. since_ms is when it was frozen.
 */
void waiter_undo_freeze(const struct step *step, struct holder *holder,
			pid_t pid, int64_t since_ms);

#endif
