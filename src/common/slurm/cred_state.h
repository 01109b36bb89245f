/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * slurmd's list of the node's jobs. It revokes a job's credential there before
 * it sends SIGTERM, and saves the list in its spool folder at once.
 *
 * The file is read, since asking slurmd's cred_revoked() is not safe from a
 * plugin's thread: up to 26.05 the list is made after init() and freed,
 * unlocked, before fini(), and the last save comes just before it is freed.
 */
#ifndef CGROUP2X_SLURM_CRED_STATE_H
#define CGROUP2X_SLURM_CRED_STATE_H

#include "common/policy/job_end.h"

#define CRED_STATE_FILE "cred_state"

/*
 * The caller frees the list. -ENOENT while slurmd is replacing the file, or if
 * this release of slurmd has not yet written one.
 */
int cred_state_read(const char *spool_dir, struct job_list **list);

/* Whether it is a job of "srun --no-allocate", which is never listed. */
bool cred_state_never_lists(uint32_t job_id);

#endif
