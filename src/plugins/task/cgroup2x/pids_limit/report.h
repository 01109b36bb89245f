/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling the user, once, that the step has hit PidsPerCpu. */
#ifndef CGROUP2X_TASK_PIDS_LIMIT_REPORT_H
#define CGROUP2X_TASK_PIDS_LIMIT_REPORT_H

#include "plugins/task/cgroup2x/step.h"

struct pids_watch {
	int events_fd; /* POLLPRI at a refused fork; closed once told */
};

void pids_watch_open(struct pids_watch *pids, const struct step *step);
void pids_watch_close(struct pids_watch *pids);

/* When the descriptor fires, and at the end of the step. */
void pids_watch_check(struct pids_watch *pids, const struct step *step);

#endif
