/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records counted by a name. */
#include "cli/log/tally.h"

#include <string.h>

#include "cli/output.h"

static struct tally_row *find(const struct tally *tally, const char *name)
{
	void *row = NULL;

	if (tally->index)
		lh_table_lookup_ex(tally->index, name, &row);
	return row;
}

static void add_to_index(struct tally *tally, struct tally_row *row)
{
	if (!tally->index)
		tally->index = must(
			lh_kchar_table_new(JSON_OBJECT_DEF_HASH_ENTRIES, NULL));
	if (lh_table_insert(tally->index, row->name, row) < 0)
		must(NULL);
}

static void merge(struct tally_row *into, const struct tally_row *row)
{
	into->records += row->records;
	into->kills += row->kills;
	into->slow_exits += row->slow_exits;
	into->unkillable += row->unkillable;
	into->longest_ms = MAX(into->longest_ms, row->longest_ms);
}

static int by_records(const void *left, const void *right)
{
	const struct tally_row *a = left;
	const struct tally_row *b = right;

	if (a->records != b->records)
		return a->records > b->records ? -1 : 1;
	return strcmp(a->name, b->name);
}

void tally_trim(struct tally *tally, size_t top)
{
	qsort(tally->rows, tally->count, sizeof(*tally->rows), by_records);
	while (tally->count > top)
		merge(&tally->rest, &tally->rows[--tally->count]);
	if (tally->index)
		lh_table_free(tally->index);
	tally->index = NULL;
}

void tally_add(struct tally *tally, const char *name,
	       const struct record *record)
{
	struct tally_row one = {
		.records = 1,
		.kills = record->kills,
		.slow_exits = record_is(record, "slow_exit"),
		.unkillable = record_is(record, "unkillable"),
	};
	struct tally_row *row = find(tally, name);

	if (one.slow_exits || one.unkillable)
		one.longest_ms = record->duration_ms;
	if (row) {
		merge(row, &one);
		return;
	}
	if (tally->count == TALLY_ROWS) {
		tally->overflowed = true;
		tally_trim(tally, TALLY_ROWS / 2);
		for (size_t i = 0; i < tally->count; i++)
			add_to_index(tally, &tally->rows[i]);
	}
	text_copy(one.name, sizeof(one.name), name);
	tally->rows[tally->count] = one;
	add_to_index(tally, &tally->rows[tally->count++]);
}
