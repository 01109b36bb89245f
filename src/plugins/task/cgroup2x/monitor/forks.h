/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling the user, once, that the step has hit PidsPerCpu. */
#ifndef CGROUP2X_TASK_MONITOR_FORKS_H
#define CGROUP2X_TASK_MONITOR_FORKS_H

#include "plugins/task/cgroup2x/monitor/watch.h"

struct forks {
	int events_fd; /* gives POLLPRI when a fork is refused; closed once told
			*/
};

void forks_open(struct forks *forks, const struct watch *watch);
void forks_close(struct forks *forks);

/* When the descriptor fires, and at the end of the step. */
void forks_check(struct forks *forks, const struct watch *watch);

#endif
