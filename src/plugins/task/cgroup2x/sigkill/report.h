/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Explaining a task that died of a SIGKILL which neither Slurm, this plugin nor
 * the OOM killer sent. Users tend to take such a death for a lack of memory.
 * These functions run in Slurm's hooks, and not on the monitor's thread.
 */
#ifndef CGROUP2X_TASK_SIGKILL_REPORT_H
#define CGROUP2X_TASK_SIGKILL_REPORT_H

#include "plugins/task/cgroup2x/step.h"

struct task_exit {
	pid_t pid;
	uint32_t rank;
	uint32_t cgroup_id;
	bool by_sigkill;
	bool by_slurm; /* true if Slurm has marked it as killed or aborted */
};

/* Note the time, and the CPU time reaped so far, before any task is forked. */
void sigkill_report_init(struct step *step);

/*
 * Note the hard limit on CPU time that the tasks start with, since the kernel
 * enforces that with SIGKILL. It cannot be read once the task is dead.
 */
void sigkill_report_note_limits(struct step *step, pid_t task);

/*
 * Tell the user if the task died of such a SIGKILL. Nothing is said if it may
 * have been an OOM kill, or beyond the rate limit on these reports.
 * step->monitor must not be NULL. Call this for every task as it is reaped,
 * however it ended, because a task's CPU time is measured from one call to the
 * next.
 */
void sigkill_report_task(struct step *step, const struct task_exit *task);

#endif
