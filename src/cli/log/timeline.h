/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The records of one job or step in time order, in bounded memory.
 *
 * Some records of an array task or a heterogeneous component have only its raw
 * id. Another record may have both ids, such as 1007 and 1005_2. Such a pair is
 * called an alias, and it brings the records with only the raw id into the
 * timeline.
 */
#ifndef CGROUP2X_CLI_LOG_TIMELINE_H
#define CGROUP2X_CLI_LOG_TIMELINE_H

#include "cli/log/record.h"

/* The most records in a timeline. A longer one loses its middle. */
#define TIMELINE_ENTRIES ((size_t)4096)

/*
 * A record with only a raw id may come before its alias. It is kept waiting
 * until this many more such records have come.
 */
#define TIMELINE_WAITING ((size_t)4096)

struct timeline_entry {
	struct record record;
	/* The record's place in the input, which orders those of one moment. */
	uint64_t serial;
};

/* Start from zeroes, and set job and step. */
struct timeline {
	struct job_id job;
	const char *step; /* NULL for all */
	/* These two totals include the records that were left out. */
	uint64_t records;
	uint64_t kills;
	size_t count;
	struct timeline_entry entries[TIMELINE_ENTRIES];
	/* Private. */
	uint64_t serial;
	void *aliases; /* a tsearch() tree, by raw id */
	size_t alias_count;
	size_t next_waiting;
	struct timeline_entry waiting[TIMELINE_WAITING];
};

/*
 * Offer a record, in any order. It is kept only if it is of the job and step. A
 * "leftover" record counts as being of every step of its job.
 */
void timeline_add(struct timeline *timeline, const struct record *record);

/* Sort the entries. Call this after the last record, before reading them. */
void timeline_finish(struct timeline *timeline);

/* Release the entries of a finished timeline. */
void timeline_clear(struct timeline *timeline);

#endif
