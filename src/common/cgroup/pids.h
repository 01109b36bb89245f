/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cap on a step's processes and threads. v2 only. */
#ifndef CGROUP2X_CGROUP_PIDS_H
#define CGROUP2X_CGROUP_PIDS_H

#include "common/cgroup/step.h"

/* How many processes and threads the node can have. */
uint64_t pids_node_capacity(void);

/* slurmstepd stays outside the cap. */
int pids_set_cap(const struct stepcg *cg, uint64_t cap);

/* UINT64_MAX if there is none. */
uint64_t pids_cap(const struct stepcg *cg);

/* Processes and threads, with the zombies; 0 without the controller. */
uint64_t pids_current(const struct stepcg *cg);

/*
 * Only count: the controller is enabled, so that pids_peak() works, but with
 * no cap.
 */
int pids_enable(const struct stepcg *cg);

/* A descriptor that gives POLLPRI when a fork is refused. */
int pids_open_events(const struct stepcg *cg);

/* 1 if a cap has refused a fork, 0 if not. Arms events_fd again. */
int pids_were_refused(const struct stepcg *cg, int events_fd);

/* The most that the step has had, or what it has now on an older kernel. */
uint64_t pids_peak(const struct stepcg *cg);

#endif
