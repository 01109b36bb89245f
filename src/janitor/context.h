/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the janitor share. */
#ifndef CGROUP2X_JANITOR_CONTEXT_H
#define CGROUP2X_JANITOR_CONTEXT_H

#include "common/report/reporter.h"
#include "common/settings/node_config.h"

struct context {
	struct node_config config;
	struct reporter *reporter;
	int epoll_fd; /* watches all that wakes the janitor; see wakeup.h */
	/*
	 * When the latest read that found the node drained or failing was
	 * started, or 0. node_state.c sets this, and the steps go by it.
	 */
	int64_t drained_ms;
};

#endif
