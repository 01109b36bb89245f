/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sums of records. */
#include "cli/summary/tally.h"

#include <string.h>

#include "cli/util/must.h"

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
		exit_for_memory();
}

static void merge(struct tally_row *into, const uint64_t *figures)
{
	for (enum figure i = 0; i < FIGURE_COUNT; i++)
		into->figures[i] = i == FIGURE_LONGEST_MS ?
					   MAX(into->figures[i], figures[i]) :
					   into->figures[i] + figures[i];
}

static int by_figures(const void *left, const void *right)
{
	const struct tally_row *a = left;
	const struct tally_row *b = right;

	for (enum figure i = 0; i < FIGURE_COUNT; i++)
		if (a->figures[i] != b->figures[i])
			return a->figures[i] > b->figures[i] ? -1 : 1;
	return strcmp(a->name, b->name);
}

void tally_trim(struct tally *tally, size_t top)
{
	if (tally->count)
		qsort(tally->rows, tally->count, sizeof(*tally->rows),
		      by_figures);
	while (tally->count > top)
		merge(&tally->rest, tally->rows[--tally->count].figures);
	if (tally->index)
		lh_table_free(tally->index);
	tally->index = NULL;
}

void tally_add(struct tally *tally, const char *name,
	       const uint64_t figures[FIGURE_COUNT])
{
	struct tally_row *row = find(tally, name);

	if (row) {
		merge(row, figures);
		return;
	}
	if (!tally->rows)
		tally->rows = must(calloc(TALLY_ROWS, sizeof(*tally->rows)));
	if (tally->count == TALLY_ROWS) {
		tally->overflowed = true;
		tally_trim(tally, TALLY_ROWS / 2);
		for (size_t i = 0; i < tally->count; i++)
			add_to_index(tally, &tally->rows[i]);
	}
	row = &tally->rows[tally->count++];
	text_copy(row->name, sizeof(row->name), name);
	memcpy(row->figures, figures, sizeof(row->figures));
	add_to_index(tally, row);
}

static void add_saturating(uint64_t *sum, uint64_t amount)
{
	*sum += MIN(amount, INT64_MAX - *sum);
}

void leftover_sums_add(struct leftover_sums *leftovers,
		       const struct record *record)
{
	if (!record_is(record, "leftover"))
		return;
	add_saturating(&leftovers->shmem_bytes,
		       record_number(record->json, "shmem_bytes"));
	add_saturating(&leftovers->mounts,
		       record_count(record->json, "mounts"));
	add_saturating(&leftovers->processes,
		       record_number(record->json, "processes"));
}
