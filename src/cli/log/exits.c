/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How long steps took to go after SIGKILL. */
#include "cli/log/exits.h"

#include "cli/log/tally.h"
#include "cli/output.h"
#include "common/util/clock.h"

int64_t exits_bucket_ms(size_t bucket)
{
	static const int starts_s[EXIT_BUCKETS] = { 0,	 5,   10,  30,	 60,
						    120, 300, 600, 1800, 3600 };

	return starts_s[bucket] * SECOND_MS;
}

static void remember(struct step_set *set, const struct record *record)
{
	uint64_t node = tally_hash(0, record->node);

	set->hashes = must_grow(set->hashes, set->count, sizeof(*set->hashes));
	set->hashes[set->count++] =
		tally_hash(tally_hash(node + record->job_id, ""), record->step);
}

void exits_add(struct exits *exits, const struct record *record)
{
	/* Rounded up, with a second to spare. */
	int64_t needed_s =
		(record->duration_ms + SECOND_MS - 1) / SECOND_MS + 1;
	size_t bucket = EXIT_BUCKETS - 1;

	if (record_is(record, "unkillable"))
		remember(&exits->unkillable, record);
	if (!record_is(record, "slow_exit"))
		return;
	while (bucket && record->duration_ms < exits_bucket_ms(bucket))
		bucket--;
	exits->buckets[bucket]++;
	exits->count++;
	exits->longest_ms = MAX(exits->longest_ms, record->duration_ms);
	if (!record->overdue)
		return;
	remember(&exits->late, record);
	if (needed_s <= TIMEOUT_MAX_S)
		exits->needing[needed_s]++;
}

static int by_value(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left;
	uint64_t b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void sort(struct step_set *set)
{
	if (set->count)
		qsort(set->hashes, set->count, sizeof(*set->hashes), by_value);
}

/* A requeued job has the same step twice, so each exit answers for one. */
static uint64_t count_unfinished(struct exits *exits)
{
	const struct step_set *late = &exits->late;
	uint64_t unfinished = 0;
	size_t at = 0;

	sort(&exits->unkillable);
	sort(&exits->late);
	for (size_t i = 0; i < exits->unkillable.count; i++) {
		uint64_t hash = exits->unkillable.hashes[i];

		while (at < late->count && late->hashes[at] < hash)
			at++;
		if (at < late->count && late->hashes[at] == hash)
			at++;
		else
			unfinished++;
	}
	return unfinished;
}

void exits_advise(struct exits *exits, struct exit_advice *advice)
{
	static const uint64_t percents[EXIT_ADVICE_MAX] = { 50, 90, 100 };
	uint64_t savable = 0;
	uint64_t saved = 0;
	size_t goal = 0;

	*advice = (struct exit_advice){ .unfinished = count_unfinished(exits) };
	for (size_t i = 0; i < COUNT_OF(exits->needing); i++)
		savable += exits->needing[i];
	advice->overdue = exits->late.count + advice->unfinished;
	advice->hopeless = exits->late.count - savable;
	for (size_t timeout_s = 0; saved < savable; timeout_s++) {
		size_t before = goal;

		saved += exits->needing[timeout_s];
		while (goal < EXIT_ADVICE_MAX &&
		       100 * saved >= percents[goal] * savable)
			goal++;
		if (goal == before)
			continue;
		advice->choices[advice->count].timeout_s = timeout_s;
		advice->choices[advice->count++].steps = saved;
	}
}

void exits_clear(struct exits *exits)
{
	free(exits->unkillable.hashes);
	free(exits->late.hashes);
	exits->unkillable = exits->late = (struct step_set){ 0 };
}
