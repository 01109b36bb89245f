/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A requeued job uses the cgroup paths of its last run. This lock, one for
 * each job, keeps the janitor from clearing a path while a new slurmstepd is
 * moving in. It is in a file that only root can open, since any user can lock
 * a cgroup's directory. Each returns a descriptor that holds it until closed.
 */
#ifndef CGROUP2X_CGROUP_JOB_LOCK_H
#define CGROUP2X_CGROUP_JOB_LOCK_H

#include <stdint.h>
#include <stdbool.h>

/* Waits, for a bounded time. A launch goes ahead even if this fails. */
int job_lock_for_launch(const char *spool_dir, uint32_t job_id);

/* -EAGAIN while a step of that job is being launched. */
int job_lock_for_cleanup(const char *spool_dir, uint32_t job_id);

/* On a byte that is no job's. -EAGAIN while another janitor has it. */
int job_lock_for_janitor(const char *spool_dir, bool waits);
bool job_lock_has_janitor(const char *spool_dir);

#endif
