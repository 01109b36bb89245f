/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether a step is empty, and what is in it if no list says so.
 *
 * From Linux 6.19, cgroup.procs and cgroup.threads leave out a process whose
 * threads are all in their exit, and rmdir then succeeds. Yet the exit is where
 * GPU drivers and NFS hang. On v2, "populated" in cgroup.events still counts
 * such a process. Nothing on v1 does.
 */
#ifndef CGROUP2X_CGROUP_EMPTY_H
#define CGROUP2X_CGROUP_EMPTY_H

#include <limits.h>

#include "common/cgroup/stepcg.h"
#include "common/util/text.h"

/*
 * A list that has just this id stands for threads that the kernel has left out.
 * It is beyond any pid_max, so it names no process.
 */
#define UNLISTED_THREADS INT_MAX

/* Where a step is, for a process that has none of its descriptors. */
struct step_address {
	struct text dir;
	struct text proc_path;
};

/* False unless that is proved. A slurmstepd in cg->stepd does not count. */
bool stepcg_is_empty(const struct stepcg *cg, enum stepcg_reach reach);

/* 1 if a part of the step has threads in it, of which none is listed; or else
 * 0. */
int stepcg_has_unlisted(const struct stepcg *cg);

struct step_address stepcg_address(const struct stepcg *cg);

/*
 * Add the step's threads that the kernel does not list. This reads a file of
 * every process on the node, so it is slow, but it cannot block.
 */
int unlisted_threads_find(const struct step_address *step,
			  struct pidlist *threads);

#endif
