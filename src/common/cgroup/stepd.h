/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether a step's slurmstepd is alive. The plugins, the janitor and the
 * command all use this test, so that they agree.
 */
#ifndef CGROUP2X_CGROUP_STEPD_H
#define CGROUP2X_CGROUP_STEPD_H

#include "common/cgroup/notes.h"

struct stepd_process {
	pid_t pid; /* 0 if it is gone, or has been sent SIGKILL */
	int64_t born_ms; /* when it started, on the monotonic clock; or 0 */
	/*
	 * If pid is 0 and this is negative, the search has failed, and
	 * slurmstepd may still be alive.
	 */
	int error;
};

/*
 * Find the step's slurmstepd. owner is the step's owner note, or NULL if the
 * stock plugin started the step. Without an owner, any process named slurmstepd
 * in the right cgroup counts. On v1 that cgroup is the job's, so the slurmstepd
 * of another of its steps counts too. So does a process that is there but
 * cannot be read.
 */
struct stepd_process stepd_find(const struct stepcg *cg,
				const struct step_owner *owner);

/* The same test by the owner's pid alone, for a step whose cgroup has gone. */
bool stepd_lives(const struct step_owner *owner);

#endif
