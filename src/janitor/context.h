/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the janitor share. */
#ifndef CGROUP2X_JANITOR_CONTEXT_H
#define CGROUP2X_JANITOR_CONTEXT_H

#include "common/report/reporter.h"
#include "common/settings/node_config.h"

struct context {
	struct node_config config;
	struct reporter *reporter;
	int epoll_fd;
	/* When the latest read that found the node out of service was asked. */
	int64_t drained_ms;
};

#endif
