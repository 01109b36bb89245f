/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sum of what ended jobs have left behind. */
#ifndef CGROUP2X_CLI_LOG_LEFTOVER_SUMS_H
#define CGROUP2X_CLI_LOG_LEFTOVER_SUMS_H

#include "cli/log/record.h"

/* Start from zeroes. */
struct leftover_sums {
	uint64_t jobs; /* each once, on however many nodes */
	uint64_t shmem_bytes;
	uint64_t mounts;
	uint64_t processes;
	uint64_t *seen; /* a bit for each job */
};

/* Other kinds of record are passed over. */
void leftover_sums_add(struct leftover_sums *leftovers,
		       const struct record *record);

/* Call after the last record. The sums stay. */
void leftover_sums_finish(struct leftover_sums *leftovers);

#endif
