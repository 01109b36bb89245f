/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a step's slurmstepd lives: the one test, for all who ask. */
#ifndef CGROUP2X_CGROUP_STEPD_H
#define CGROUP2X_CGROUP_STEPD_H

#include "common/cgroup/notes.h"

struct stepd_process {
	pid_t pid; /* 0 if it is gone, or has been sent SIGKILL */
	int64_t born_ms;
	int error; /* with no pid: it could not be looked for, and may live */
};

/*
 * owner is NULL for a step of the stock plugin. Any slurmstepd that sits where
 * the step's would then counts, which on v1 is any of its job's.
 */
struct stepd_process stepd_find(const struct stepcg *cg,
				const struct step_owner *owner);

/* By its noted pid alone, for a step whose cgroup has gone. */
bool stepd_lives(const struct step_owner *owner);

#endif
