/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sums of records, in a fixed amount of memory. A tally is one table of the
 * report, with a row of figures for each name, such as each user's.
 */
#ifndef CGROUP2X_CLI_SUMMARY_TALLY_H
#define CGROUP2X_CLI_SUMMARY_TALLY_H

#include "cli/log/record.h"

#define TALLY_ROWS ((size_t)32768)

/*
 * The order matters. Rows are ranked by these figures in turn, and the columns
 * come in this order. has_column() in report.c and summary_add_record() also
 * work on ranges of them.
 */
enum figure {
	FIGURE_JOBS,
	FIGURE_RECORDS,
	FIGURE_KILLS,
	/*
	 * The OOM kills of FIGURE_KILLS that were at the node's limit, or at
	 * one above the job. They are the site's to mend, and not the user's.
	 */
	FIGURE_SITE_KILLS,
	FIGURE_SLOW_EXITS,
	FIGURE_UNKILLABLE,
	FIGURE_DRAINS,
	/* The longest time that a step lasted after SIGKILL. It is no sum. */
	FIGURE_LONGEST_MS,
	FIGURE_COUNT,
};

struct tally_row {
	char name[RECORD_NAME_SIZE];
	uint64_t figures[FIGURE_COUNT];
};

/*
 * Start from zeroes. When all TALLY_ROWS are in use, the half with the lowest
 * figures is merged into rest, and overflowed is set. Frequent names keep their
 * rows. A merged name can come back, so from then on figures are lower bounds.
 */
struct tally {
	bool overflowed;
	size_t count;
	struct tally_row rest;
	struct tally_row *rows; /* the caller frees them */
	struct lh_table *index; /* of the rows, by name */
};

/* Add the figures to the row of this name, which is made if need be. */
void tally_add(struct tally *tally, const char *name,
	       const uint64_t figures[FIGURE_COUNT]);

/*
 * Sort the rows, most jobs first, and merge all but the first top of them into
 * rest. Call this after the last tally_add().
 */
void tally_trim(struct tally *tally, size_t top);

/* The sum of what ended jobs have left behind. Start from zeroes. */
struct leftover_sums {
	uint64_t shmem_bytes;
	uint64_t mounts;
	uint64_t processes;
};

/* Offer a record. Only those of the kind "leftover" count. */
void leftover_sums_add(struct leftover_sums *leftovers,
		       const struct record *record);

#endif
