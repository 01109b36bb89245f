/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records counted by a name, in a fixed amount of memory. */
#ifndef CGROUP2X_CLI_LOG_TALLY_H
#define CGROUP2X_CLI_LOG_TALLY_H

#include "cli/log/record.h"

#define TALLY_ROWS ((size_t)32768)

struct tally_row {
	char name[RECORD_NAME_SIZE];
	uint64_t records;
	uint64_t kills;
	uint64_t slow_exits;
	uint64_t unkillable;
	int64_t longest_ms; /* from SIGKILL */
};

/*
 * Start from zeroes. When the rows run out, the smaller half is merged into
 * rest. Frequent names stay, but from then on a row's figures are lower bounds.
 */
struct tally {
	bool overflowed;
	size_t count;
	struct tally_row rest;
	struct tally_row rows[TALLY_ROWS];
	struct lh_table *index; /* of the rows, by name */
};

void tally_add(struct tally *tally, const char *name,
	       const struct record *record);

/* Call last. Sorts the rows, most first, and merges all but the top. */
void tally_trim(struct tally *tally, size_t top);

#endif
