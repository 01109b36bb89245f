/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who is still there in a step that has been sent SIGKILL. */
#ifndef CGROUP2X_CGROUP_SURVIVORS_H
#define CGROUP2X_CGROUP_SURVIVORS_H

#include "common/cgroup/step.h"

/*
 * Every thread of the job, and those of slurmstepd and its helpers that have
 * been killed too. An epilog that is merely running is none.
 */
int survivors_list(const struct stepcg *cg, struct pidlist *threads);

#endif
