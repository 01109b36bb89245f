/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Holding one thread or process of a step still, while the rest runs on. It is
 * moved to a frozen cgroup just below its own, and moved back to let it go.
 *
 * On v2 that cgroup is a threaded one with no controller. So the process keeps
 * its limits and its accounting, its task's cgroup.procs still lists it, and
 * the kernel refuses to move in a process from anywhere else. On v1 only its
 * freezer changes.
 */
#ifndef CGROUP2X_CGROUP_HOLD_H
#define CGROUP2X_CGROUP_HOLD_H

#include "common/cgroup/stepcg.h"

bool hold_is_possible(const struct stepcg *cg);

/*
 * The first move to a cgroup waits for an RCU grace period, in which a thread
 * can get anywhere. A move that follows soon does not wait. So this moves the
 * main thread to where it already is, and makes the frozen cgroup.
 *
 * This and the next two give -EXDEV for a process that is not the step's, or is
 * in a cgroup that the job has made.
 */
int hold_prepare(const struct stepcg *cg, pid_t pid);

int hold_thread(const struct stepcg *cg, pid_t pid); /* its main thread */
int hold_process(const struct stepcg *cg, pid_t pid);

/*
 * Let go of every process but those in keep, which must be sorted. held gets
 * those of keep that are still held.
 */
int hold_release(const struct stepcg *cg, const struct pidlist *keep,
		 struct pidlist *held);

/* Let go of every process, and remove the frozen cgroups. */
int hold_end(const struct stepcg *cg);

#endif
