/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processes that belong to the open round: see round.h. */
#ifndef CGROUP2X_TASK_STORM_MEMBERS_H
#define CGROUP2X_TASK_STORM_MEMBERS_H

#include "common/cgroup/stepcg.h"

/* Returns how many members have gone or, if closely, are about to. */
uint64_t members_drop(struct pidlist *members, const struct stepcg *cg,
		      bool closely);

/*
 * Start over, for a kill that was seen at seen_ms and not yet at unseen_ms.
 * This can block on a process that is stuck in exec.
 */
void members_enrol(struct pidlist *members, const struct stepcg *cg,
		   int64_t unseen_ms, int64_t seen_ms);

#endif
