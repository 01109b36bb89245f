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
	uint16_t slots[2 * TALLY_ROWS]; /* a row's index plus one, or 0 */
};

void tally_add(struct tally *tally, const char *name,
	       const struct record *record);

/* Sort the rows, most records first, and merge all but the top into rest. */
void tally_trim(struct tally *tally, size_t top);

/* Hash a string, going on from an earlier hash or from 0. */
uint64_t tally_hash(uint64_t hash, const char *text);

#endif
