/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Steps with very many processes, and the fork bombs among them. */
#ifndef CGROUP2X_CGROUP_CROWD_H
#define CGROUP2X_CGROUP_CROWD_H

#include "common/cgroup/step.h"

/* Processes, at least. */
#define CROWD 200

/*
 * A fork bomb is a crowd with at least a sixteenth of the processes that its
 * cap allows, which has hit the cap, fills its memory or starves its
 * slurmstepd. A step without a cap is none. This goes by counters alone, to
 * which a thread is a process.
 */
bool crowd_may_be_bomb(const struct stepcg *cg, bool starves_stepd);

/* Lists such a step. How many processes it has, or 0 if too few for a bomb. */
size_t crowd_bomb_size(const struct stepcg *cg);

/* Whether a task has a handler for SIGTERM or dumps core; true if in doubt. */
bool crowd_needs_grace(pid_t stepd);

#endif
