/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records counted by a name. */
#include "cli/log/tally.h"

#include <string.h>

#include "common/util/text.h"

/* An odd number whose bits look random: 2^64 over the golden ratio. */
#define MIXER UINT64_C(0x9e3779b97f4a7c15)

uint64_t tally_hash(uint64_t hash, const char *text)
{
	do {
		hash = (hash + (unsigned char)*text + 1) * MIXER;
		hash ^= hash >> 32;
	} while (*text++);
	return hash;
}

/* The slot that has the name, or the empty one where it belongs. */
static uint16_t *find_slot(struct tally *tally, const char *name)
{
	size_t at = tally_hash(0, name) % COUNT_OF(tally->slots);

	while (tally->slots[at] &&
	       strcmp(tally->rows[tally->slots[at] - 1].name, name) != 0)
		at = (at + 1) % COUNT_OF(tally->slots);
	return &tally->slots[at];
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
	memset(tally->slots, 0, sizeof(tally->slots));
	for (size_t i = 0; i < tally->count; i++)
		*find_slot(tally, tally->rows[i].name) = (uint16_t)(i + 1);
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
	uint16_t *slot = find_slot(tally, name);

	if (one.slow_exits || one.unkillable)
		one.longest_ms = record->duration_ms;
	if (*slot) {
		merge(&tally->rows[*slot - 1], &one);
		return;
	}
	if (tally->count == TALLY_ROWS) {
		tally->overflowed = true;
		tally_trim(tally, TALLY_ROWS / 2);
		slot = find_slot(tally, name);
	}
	text_copy(one.name, sizeof(one.name), name);
	tally->rows[tally->count++] = one;
	*slot = (uint16_t)tally->count;
}
