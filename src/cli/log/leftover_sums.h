/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sum of what ended jobs have left behind. */
#ifndef CGROUP2X_CLI_LOG_LEFTOVER_SUMS_H
#define CGROUP2X_CLI_LOG_LEFTOVER_SUMS_H

#include "cli/log/record.h"

/* Start from zeroes. */
struct leftover_sums {
	uint64_t shmem_bytes;
	uint64_t mounts;
	uint64_t processes;
};

/* Other kinds of record are passed over. */
void leftover_sums_add(struct leftover_sums *leftovers,
		       const struct record *record);

#endif
