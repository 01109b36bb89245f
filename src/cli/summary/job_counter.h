/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counting each job once under each name, in a fixed amount of memory. */
#ifndef CGROUP2X_CLI_SUMMARY_JOB_COUNTER_H
#define CGROUP2X_CLI_SUMMARY_JOB_COUNTER_H

#include "common/util/base.h"

#define JOB_COUNTER_SLOTS ((size_t)1 << 20)

/*
 * Start from zeroes. It remembers a million pairs. After that it forgets the
 * older half now and then, so a job whose records are far apart counts again.
 */
struct job_counter {
	bool has_forgotten;
	size_t swaps;
	size_t count; /* in the newer set */
	uint32_t sets[2][JOB_COUNTER_SLOTS];
};

/* Whether the job is new under this name. A group keeps tables' names apart. */
bool job_counter_add(struct job_counter *counter, unsigned int group,
		     const char *name, uint64_t job_id);

#endif
