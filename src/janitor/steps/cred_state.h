/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * slurmd's list of the node's jobs. It revokes a job's credential there before
 * it sends SIGTERM, and saves the list in its spool folder at once. It also
 * saves the list after it has launched an srun, but not after a batch script.
 */
#ifndef CGROUP2X_JANITOR_STEPS_CRED_STATE_H
#define CGROUP2X_JANITOR_STEPS_CRED_STATE_H

#include "common/util/base.h"

#define CRED_STATE_FILE "cred_state"

/* The times come from clocks that can be set, so they only name an entry. */
struct job_entry {
	uint32_t job_id;
	uint64_t sluid; /* of one run of the job; 0 before Slurm 25.11 */
	uint64_t added_s;
	uint64_t revoked_s; /* 0 while the job runs */
};

/* In the order of job_list_sort(). */
struct job_list {
	size_t count;
	struct job_entry entries[];
};

/*
 * The caller frees the list. -EPROTONOSUPPORT for the layout of a Slurm that is
 * too new, -EBADMSG for a file that has no known layout, and -ENOENT if slurmd
 * has saved no file yet or is replacing it.
 */
int cred_state_read(const char *spool_dir, struct job_list **list);

/* By SLUID, and then by id. */
void job_list_sort(struct job_list *list);

/* The index of the first entry that does not come before these two. */
size_t job_list_seek(const struct job_list *list, uint64_t sluid,
		     uint32_t job_id);

#endif
