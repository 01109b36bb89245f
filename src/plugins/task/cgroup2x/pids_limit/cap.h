/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cap on a step's processes and threads. v2 only. */
#ifndef CGROUP2X_TASK_PIDS_LIMIT_CAP_H
#define CGROUP2X_TASK_PIDS_LIMIT_CAP_H

#include "common/cgroup/stepcg.h"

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
 * Only count: the controller is enabled, so that pids_peak() works, but with
 * no cap.
 */
int pids_enable(const struct stepcg *cg);

/* A descriptor that gives POLLPRI when a fork is refused. */
int pids_open_events(const struct stepcg *cg);

/* 1 if a cap has refused a fork, 0 if not. Arms events_fd again. */
int pids_read_refusals(const struct stepcg *cg, int events_fd);

/* The most that the step has had; before Linux 6.1, what it has now. */
uint64_t pids_peak(const struct stepcg *cg);

#endif
