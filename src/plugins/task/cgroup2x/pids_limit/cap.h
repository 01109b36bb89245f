/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cap on a step's processes and threads. v2 only. */
#ifndef CGROUP2X_TASK_PIDS_LIMIT_CAP_H
#define CGROUP2X_TASK_PIDS_LIMIT_CAP_H

#include "plugins/task/cgroup2x/step.h"

/* How many processes and threads the node can have. */
uint64_t pids_node_capacity(void);

/* slurmstepd stays outside the cap. */
int pids_set_cap(const struct stepcg *cg, uint64_t cap);

/*
 * Make the cgroup for the user's task epilog, with a cap of its own. Returns a
 * descriptor to which a process writes "0" to move there.
 */
int pids_cap_epilog(const struct stepcg *cg, uint64_t cap);

/*
 * Only count: the controller is enabled, so that the peak can be read, but with
 * no cap.
 */
int pids_enable(const struct stepcg *cg);

struct pids_watch {
	int events_fd; /* POLLPRI at a refused fork; closed once told */
};

void pids_watch_open(struct pids_watch *pids, const struct step *step);
void pids_watch_close(struct pids_watch *pids);

/* When the descriptor fires, and at the end of the step. */
void pids_watch_check(struct pids_watch *pids, const struct step *step);

#endif
