/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records of one job or step in time order, in bounded memory. */
#ifndef CGROUP2X_CLI_LOG_TIMELINE_H
#define CGROUP2X_CLI_LOG_TIMELINE_H

#include "cli/log/record.h"

/* Of a longer timeline, the start and the end are kept. */
#define TIMELINE_ENTRIES ((size_t)4096)

/*
 * A record with only a raw id may be of an array task or a component, which
 * another record then tells. It waits for that one through so many of its kind.
 */
#define TIMELINE_WAITING ((size_t)4096)

struct timeline_entry {
	struct record record;
	uint64_t serial;
};

/* Start from zeroes, job and step. */
struct timeline {
	struct job_id job;
	const char *step; /* NULL for all */
	uint64_t records; /* with those that are left out */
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

/* Records may come in any order. Those of other jobs are passed over. */
void timeline_add(struct timeline *timeline, const struct record *record);

/* Call after the last record, and before a look at the entries. */
void timeline_finish(struct timeline *timeline);

/* Release the entries of a finished timeline. */
void timeline_clear(struct timeline *timeline);

#endif
