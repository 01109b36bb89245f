/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading cred_state, the file in SlurmdSpoolDir in which slurmd keeps its list
 * of the node's jobs.
 *
 * When slurmd hears that a job is over, it revokes the job's credential, saves
 * the list at once, and then sends SIGTERM. It also saves the list after it has
 * launched a step for srun, but not after it has launched a batch script. A
 * running job may therefore be missing from the file.
 */
#ifndef CGROUP2X_JANITOR_STEPS_CRED_STATE_H
#define CGROUP2X_JANITOR_STEPS_CRED_STATE_H

#include "common/util/base.h"

#define CRED_STATE_FILE "cred_state"

/*
 * One job in the list. Its times come from clocks that can be set. Use them
 * only to tell one entry from another, and never to tell what came first.
 */
struct job_entry {
	uint32_t job_id;
	/*
	 * The SLUID, which is Slurm's unique id of one run of the job. It is 0
	 * before Slurm 25.11.
	 */
	uint64_t sluid;
	uint64_t added_s; /* when slurmd made the entry */
	uint64_t revoked_s; /* when the job was revoked, or 0 */
};

/* The entries are in the order of job_list_sort(). */
struct job_list {
	size_t count;
	struct job_entry entries[];
};

/*
 * Read the file into a sorted list, which the caller frees. Returns 0 or a
 * negative errno, of which four have a special meaning:
 *
 * - -ENOENT: slurmd has saved no file yet.
 * - -EAGAIN: slurmd is replacing the file at this moment.
 * - -EPROTONOSUPPORT: the file is from a Slurm that is too new.
 * - -EBADMSG: the file has no layout that we know.
 */
int cred_state_read(const char *spool_dir, struct job_list **list);

/* Sort by SLUID, and then by job id. */
void job_list_sort(struct job_list *list);

/*
 * The index of the first entry that does not sort before this SLUID and job id.
 * It is list->count if there is none.
 */
size_t job_list_seek(const struct job_list *list, uint64_t sluid,
		     uint32_t job_id);

#endif
