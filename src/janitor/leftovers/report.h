/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record of what a job has left. */
#ifndef CGROUP2X_JANITOR_LEFTOVERS_REPORT_H
#define CGROUP2X_JANITOR_LEFTOVERS_REPORT_H

#include "common/leftovers/remaining.h"
#include "janitor/context.h"
#include "janitor/leftovers/dead_mounts.h"
#include "janitor/leftovers/escapes.h"

struct found_leftovers {
	struct escapes escapes;
	struct dead_mounts mounts;
};

/* Makes none if that is nothing. killed says that the processes will be. */
void leftover_report(const struct context *context,
		     const struct event_source *job, uint64_t shmem_bytes,
		     struct found_leftovers *found, bool killed);

#endif
