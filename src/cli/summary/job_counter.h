/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counting each job once under each name, in a fixed amount of memory. */
#ifndef CGROUP2X_CLI_SUMMARY_JOB_COUNTER_H
#define CGROUP2X_CLI_SUMMARY_JOB_COUNTER_H

#include "common/util/base.h"

#define JOB_COUNTER_SLOTS ((size_t)1 << 20)

/*
 * The pairs of a name and a job that have been seen. Start from zeroes.
 *
 * Pairs go into the newer of two hash sets. When that is half full, the older
 * set is emptied and the two change places. The counter thus remembers the
 * first million pairs, and after that at least the latest half million. A job
 * whose records are further apart can count again. Only hashes are kept, so
 * very rarely a new pair passes for a known one.
 */
struct job_counter {
	/* True if pairs have been dropped, so that counts may be too high. */
	bool has_forgotten;
	size_t swaps;
	size_t count; /* in the newer set */
	uint32_t sets[2][JOB_COUNTER_SLOTS];
};

/*
 * Remember a job under a name, and return whether it is new there. The same
 * name in two groups counts as two names, so that tables can share one counter.
 */
bool job_counter_add(struct job_counter *counter, unsigned int group,
		     const char *name, uint64_t job_id);

#endif
