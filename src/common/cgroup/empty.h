/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether a step is empty, and how to find threads that the kernel does not
 * list.
 *
 * From Linux 6.19, cgroup.procs and cgroup.threads leave out a process whose
 * threads are all exiting, and rmdir of its cgroup succeeds. But an exiting
 * process can hang for good, for example in a GPU driver or on NFS. We call its
 * threads "unlisted".
 *
 * On v2, "populated" in cgroup.events still counts unlisted threads. On v1
 * nothing does, so they go unnoticed there.
 */
#ifndef CGROUP2X_CGROUP_EMPTY_H
#define CGROUP2X_CGROUP_EMPTY_H

#include <limits.h>

#include "common/cgroup/stepcg.h"
#include "common/util/text.h"

/*
 * A placeholder in a list of threads. It means that the step has unlisted
 * threads, whose ids have not been searched for. It is greater than any
 * pid_max, so it is never the id of a real thread.
 */
#define UNLISTED_THREADS INT_MAX

/*
 * A step's location as plain text, for a forked child that has closed the
 * descriptors of struct stepcg. It is valid on v2 only.
 */
struct step_address {
	struct text dir; /* the absolute path of step_X */
	struct text proc_path; /* as in struct stepcg */
};

/*
 * Whether no process in reach is left, listed or not. Returns false if anything
 * cannot be read. On v2, a task or a task epilog makes the step not empty
 * whatever the reach.
 *
 * An unlisted helper is noticed only if cg->stepd is 0. Otherwise slurmstepd
 * itself keeps the helpers' cgroup populated.
 */
bool stepcg_is_empty(const struct stepcg *cg, enum stepcg_reach reach);

/*
 * Whether one of the step's parts (the tasks, the task epilog or the helpers)
 * is populated and yet lists no thread. Unlisted threads beside listed ones of
 * the same part are not noticed. Returns 1, 0 or a negative errno. It is always
 * 0 on v1.
 */
int stepcg_has_unlisted(const struct stepcg *cg);

/* Where the step is, in the form that unlisted_threads_find() takes. */
struct step_address stepcg_address(const struct stepcg *cg);

/*
 * Add the ids of the step's unlisted threads to the list. This reads a file of
 * every process on the node, so it is slow, but it cannot block.
 */
int unlisted_threads_find(const struct step_address *step,
			  struct pidlist *threads);

#endif
