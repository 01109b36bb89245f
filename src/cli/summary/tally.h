/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records counted by a name, in a fixed amount of memory. */
#ifndef CGROUP2X_CLI_SUMMARY_TALLY_H
#define CGROUP2X_CLI_SUMMARY_TALLY_H

#include "cli/log/record.h"

#define TALLY_ROWS ((size_t)32768)

enum figure {
	FIGURE_JOBS,
	FIGURE_RECORDS,
	FIGURE_KILLS,
	FIGURE_SITE_KILLS, /* of those, at the node's limit or one above the job
			    */
	FIGURE_SLOW_EXITS,
	FIGURE_UNKILLABLE,
	FIGURE_DRAINS,
	FIGURE_LONGEST_MS, /* from SIGKILL */
	FIGURE_COUNT,
};

struct tally_row {
	char name[RECORD_NAME_SIZE];
	uint64_t figures[FIGURE_COUNT];
};

/*
 * Start from zeroes. When the rows run out, the smaller half is merged into
 * rest. Frequent names stay, but from then on a row's figures are lower bounds.
 */
struct tally {
	bool overflowed;
	size_t count;
	struct tally_row rest;
	struct tally_row *rows; /* the caller frees them */
	struct lh_table *index; /* of the rows, by name */
};

void tally_add(struct tally *tally, const char *name,
	       const uint64_t figures[FIGURE_COUNT]);

/* Call last. Sorts the rows, most jobs first, and merges all but the top. */
void tally_trim(struct tally *tally, size_t top);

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
