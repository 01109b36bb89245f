/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The "leftover" record, which says what a job has left on the node. */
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

/*
 * Record and log what the job has left, unless that is nothing. killed says
 * that the caller is about to kill the escaped processes.
 *
 * This also enters the processes and mounts in the ledger (see ledger.h), where
 * the cgroup2x command finds them. A mount that the ledger already has is
 * removed from found, so that it is reported only once.
 */
void leftover_report(const struct context *context,
		     const struct event_source *job, uint64_t shmem_bytes,
		     struct found_leftovers *found, bool killed);

#endif
