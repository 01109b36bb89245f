/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Holding one thread or process of a step still, while the rest runs on. The
 * task plugin uses this to slow a storm of OOM kills. To hold a thread, we move
 * it to a frozen cgroup named "held", just below its own. To let it go, we move
 * it back.
 *
 * On v2, "held" is a threaded cgroup with no controller. The process therefore
 * keeps its limits and its accounting, and its task's cgroup.procs still lists
 * it. The kernel also refuses to move in a thread from any other cgroup, so a
 * reused id does no harm. On v1, the thread moves in the freezer tree only.
 */
#ifndef CGROUP2X_CGROUP_HOLD_H
#define CGROUP2X_CGROUP_HOLD_H

#include "common/cgroup/stepcg.h"

/* Whether the step's cgroups have a freezer. */
bool hold_is_possible(const struct stepcg *cg);

/*
 * Make the frozen cgroup, and make the next move of a thread quick. Call this
 * just before hold_thread().
 *
 * A move between cgroups waits for an RCU grace period, and the thread runs on
 * meanwhile. A second move that follows soon does not wait. So this function
 * does a first move that changes nothing: it moves the main thread to the
 * cgroup that it is already in.
 *
 * This and the next two functions return -EXDEV unless the process is directly
 * in a cgroup that Slurm made for the step's tasks. So they return -EXDEV too
 * once its main thread is held.
 */
int hold_prepare(const struct stepcg *cg, pid_t pid);

/*
 * Hold only the main thread of the process. This does not wait for it to stop.
 */
int hold_thread(const struct stepcg *cg, pid_t pid);

/* Hold all threads of the process. This does not wait for them to stop. */
int hold_process(const struct stepcg *cg, pid_t pid);

/*
 * Let go of every held process, except those in keep, which must be sorted. The
 * processes of keep that are in fact still held are added to held.
 */
int hold_release(const struct stepcg *cg, const struct pidlist *keep,
		 struct pidlist *held);

/*
 * Let go of every process, and remove the frozen cgroups. A removal that fails
 * is not reported.
 */
int hold_end(const struct stepcg *cg);

#endif
