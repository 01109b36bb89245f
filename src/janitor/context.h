/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the janitor share. Only its own thread touches this. */
#ifndef CGROUP2X_JANITOR_CONTEXT_H
#define CGROUP2X_JANITOR_CONTEXT_H

#include "common/slurm/site.h"

struct context {
	struct site site;
	struct reporter *reporter;
	int epoll_fd;
	int64_t started_ms; /* when slurmd loaded the plugin */
	/* When the latest read that found the node out of service was asked. */
	int64_t drained_ms;
};

#endif
