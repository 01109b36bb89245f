/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The "container" is Slurm's word for all the processes of a step. This module
 * does the work behind proctrack's entry points, for the one step of this
 * slurmstepd.
 *
 * Once the container is created, any of slurmstepd's threads may call any
 * function here at any time, so nothing is ever freed. If a later run of the
 * job has claimed the cgroup, nothing is signalled, waited for or listed.
 * Unless it says otherwise, a function that returns an int gives 0 or a
 * negative errno.
 */
#ifndef CGROUP2X_PROCTRACK_CONTAINER_H
#define CGROUP2X_PROCTRACK_CONTAINER_H

#include <stdatomic.h>

#include "common/slurm/compat.h"
#include "common/slurm/daemon.h"
#include "plugins/proctrack/cgroup2x/stuck_notice.h"

struct container {
	struct node_config config;
	struct event_source source;
	struct reporter *reporter;
	struct stepcg *_Atomic cg; /* NULL until the container is complete */
	int64_t claimed_ms; /* just after the owner note was written */
	/* The memory signal that the step's other nodes may send, or 0. */
	int memory_signal;
	/* True if cgroup_g_step_create() succeeded, and needs its destroy. */
	bool created;
	/*
	 * When the step first got SIGKILL or began its wait, or 0. This is on
	 * the wall clock, because Slurm's kill timer is.
	 */
	_Atomic int64_t ending_wall_ms;
	atomic_bool killed; /* true once Slurm has had us send SIGKILL */
	struct stuck_notice notice;
};

/*
 * Have Slurm make the step's cgroup, and claim it with the owner note. This
 * kills whatever an earlier run of the job has left in that cgroup.
 */
int container_create(struct container *container, stepd_step_rec_t *step);

/*
 * Send a signal to the step. SIGSTOP freezes the step instead, and SIGCONT also
 * thaws it. SIGKILL goes to every process but slurmstepd. Other signals go only
 * to slurmstepd's children, unless SignalChildrenProcesses is set.
 */
int container_signal(struct container *container, int signal);

/*
 * Kill what is left of the step, and wait until it is empty: see wait.h. As in
 * proctrack/cgroup, this succeeds even if processes survive.
 */
int container_wait(struct container *container);

/* Whether the process is in the step. */
bool container_has(const struct container *container, pid_t pid);

/* List the step's processes. The caller frees *pids with xfree(). */
int container_list(const struct container *container, pid_t **pids, int *count);

/*
 * Have Slurm remove the step's cgroup, unless something is stuck in it. In that
 * case the janitor removes it later. On v1, Slurm is asked even if processes of
 * the job are left. A cgroup that a later run has claimed is left alone.
 * Returns SLURM_SUCCESS or SLURM_ERROR.
 */
int container_destroy(struct container *container);

/*
 * Call this before every fork of slurmstepd. It marks the step if the fork is
 * that of UnkillableStepProgram.
 */
void container_notice_fork(const struct container *container);

#endif
