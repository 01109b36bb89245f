/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Steps with very many processes, and the fork bombs among them. */
#ifndef CGROUP2X_CGROUP_CROWD_H
#define CGROUP2X_CGROUP_CROWD_H

#include "common/cgroup/step.h"

/* Processes, at least. */
#define CROWD 200

/*
 * A crowd with at least a sixteenth of the processes that its cap allows, which
 * has hit the cap or starves its slurmstepd. A step without a cap is none.
 */
bool crowd_is_bomb(const struct stepcg *cg, bool starves_stepd);

/* Whether a task has a handler for SIGTERM or dumps core; true if in doubt. */
bool crowd_needs_grace(pid_t stepd);

#endif
