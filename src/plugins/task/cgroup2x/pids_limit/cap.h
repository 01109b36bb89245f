/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PidsPerCpu: the cap on a step's processes and threads, and the report of a
 * step that reaches it. This needs cgroup v2. A function that returns an int
 * gives a negative errno if it fails.
 */
#ifndef CGROUP2X_TASK_PIDS_LIMIT_CAP_H
#define CGROUP2X_TASK_PIDS_LIMIT_CAP_H

#include "plugins/task/cgroup2x/step.h"

/* How many processes and threads the node can have. */
uint64_t pids_node_capacity(void);

/* Cap the step's tasks. slurmstepd is outside the cgroup that is capped. */
int pids_set_cap(const struct stepcg *cg, uint64_t cap);

/*
 * Make the cgroup for the user's task epilog, with a cap of its own. Returns a
 * descriptor of its cgroup.procs. A process moves to the cgroup by writing "0"
 * to that descriptor.
 */
int pids_cap_epilog(const struct stepcg *cg, uint64_t cap);

/*
 * Enable the pids controller for the step, but set no cap. Under Enforce=no
 * that lets the step's processes be counted.
 */
int pids_enable(const struct stepcg *cg);

/* The monitor's watch on the cap. */
struct pids_watch {
	/*
	 * Gives POLLPRI when a fork is refused. It is negative if the step has
	 * no cap, if the file cannot be read, and once the user has been told.
	 * Under Enforce=no the cap refuses nothing.
	 */
	int events_fd;
};

/* Start and end the watch. If it cannot be started, nothing is reported. */
void pids_watch_open(struct pids_watch *pids, const struct step *step);
void pids_watch_close(struct pids_watch *pids);

/*
 * Tell the user, once, if the cap has refused a fork or under Enforce=no would
 * have. Call this when events_fd fires, and at the end of the step.
 */
void pids_watch_check(struct pids_watch *pids, const struct step *step);

#endif
