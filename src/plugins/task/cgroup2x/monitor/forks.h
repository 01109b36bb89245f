/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling the user, once, that the step has hit PidsPerCpu. */
#ifndef CGROUP2X_TASK_MONITOR_FORKS_H
#define CGROUP2X_TASK_MONITOR_FORKS_H

#include "plugins/task/cgroup2x/step.h"

struct forks {
	int events_fd; /* POLLPRI at a refused fork; closed once told */
};

void forks_open(struct forks *forks, const struct step *step);
void forks_close(struct forks *forks);

/* When the descriptor fires, and at the end of the step. */
void forks_check(struct forks *forks, const struct step *step);

#endif
