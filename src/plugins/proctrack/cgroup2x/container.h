/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The step of this slurmstepd. Once it is created, any of slurmstepd's threads
 * may call any function here at any time, so nothing is ever freed.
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
	struct stepcg *_Atomic cg;
	int64_t claimed_ms;
	int memory_signal; /* that other nodes may send, or 0 */
	bool created; /* Slurm's cgroup layer has counted us */
	/* The first SIGKILL or wait, on the clock of Slurm's kill timer. */
	_Atomic int64_t ending_wall_ms;
	atomic_bool killed;
	struct stuck_notice notice;
};

int container_create(struct container *container, stepd_step_rec_t *step);
int container_signal(struct container *container, int signal);
int container_wait(struct container *container);
bool container_has(const struct container *container, pid_t pid);

/* The list is Slurm's to free. */
int container_list(const struct container *container, pid_t **pids, int *count);

/* Returns Slurm's own result. */
int container_destroy(struct container *container);

/* Call before every fork of slurmstepd. */
void container_notice_fork(const struct container *container);

#endif
