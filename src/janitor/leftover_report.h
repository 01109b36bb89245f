/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record of what a job has left. */
#ifndef CGROUP2X_JANITOR_LEFTOVER_REPORT_H
#define CGROUP2X_JANITOR_LEFTOVER_REPORT_H

#include "common/cgroup/strays.h"
#include "janitor/context.h"

/* Makes none if that is nothing. killed says that the processes have been. */
void leftover_report(const struct context *context,
		     const struct event_source *job, uint64_t shmem_bytes,
		     struct strays *strays, bool killed);

#endif
