/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How long steps took to go after SIGKILL. */
#include "cli/log/exits.h"

#include <inttypes.h>
#include <string.h>

#include "cli/output.h"
#include "common/util/clock.h"

int64_t exits_bucket_ms(size_t bucket)
{
	static const int starts_s[EXIT_BUCKETS] = { 0,	 5,   10,  30,	 60,
						    120, 300, 600, 1800, 3600 };

	return starts_s[bucket] * SECOND_MS;
}

/* A requeued job has the same step twice, so each exit answers for one. */
static void add_to_balance(struct exits *exits, const struct record *record,
			   int change)
{
	scoped_free char *key = must_print("%s %" PRIu64 ".%s", record->node,
					   record->job_id, record->step);
	int before;

	if (!exits->balances)
		exits->balances = must(json_object_new_object());
	before = json_object_get_int(
		json_object_object_get(exits->balances, key));
	if (before + change)
		field_set(exits->balances, key,
			  must(json_object_new_int(before + change)));
	else
		json_object_object_del(exits->balances, key);
	if (change > 0)
		exits->unfinished += before >= 0;
	else
		exits->unfinished -= before > 0;
}

/*
 * Time is the cure only for work that the kernel is doing. Every other cause
 * that has a name is a file system, a device or a lock that does not answer.
 */
static bool is_outage(const struct record *record)
{
	static const char *const routine[] = { "", "unknown", "block_io",
					       "core_dump", "freeing_memory" };
	char cause[RECORD_NAME_SIZE];

	record_text(record->json, "cause", cause, sizeof(cause));
	for (size_t i = 0; i < COUNT_OF(routine); i++)
		if (!strcmp(cause, routine[i]))
			return false;
	return true;
}

void exits_add(struct exits *exits, const struct record *record)
{
	/* Rounded up, with a second to spare. */
	int64_t needed_s =
		(record->duration_ms + SECOND_MS - 1) / SECOND_MS + 1;
	size_t bucket = EXIT_BUCKETS - 1;

	if (record_is(record, "unkillable"))
		add_to_balance(exits, record, 1);
	if (!record_is(record, "slow_exit"))
		return;
	while (bucket && record->duration_ms < exits_bucket_ms(bucket))
		bucket--;
	exits->buckets[bucket]++;
	exits->count++;
	exits->longest_ms = MAX(exits->longest_ms, record->duration_ms);
	if (!record->overdue)
		return;
	add_to_balance(exits, record, -1);
	exits->late++;
	exits->hopeless += needed_s > TIMEOUT_MAX_S;
	if (is_outage(record)) {
		exits->outages++;
		exits->longest_outage_ms =
			MAX(exits->longest_outage_ms, record->duration_ms);
	} else if (needed_s <= TIMEOUT_MAX_S) {
		exits->needing[needed_s]++;
	}
}

void exits_advise(const struct exits *exits, struct exit_advice *advice)
{
	static const uint64_t percents[EXIT_ADVICE_MAX] = { 50, 90, 100 };
	uint64_t savable = 0;
	uint64_t saved = 0;
	size_t goal = 0;

	*advice = (struct exit_advice){
		.overdue = exits->late + exits->unfinished,
		.unfinished = exits->unfinished,
		.hopeless = exits->hopeless,
		.outages = exits->outages,
		.longest_outage_ms = exits->longest_outage_ms,
	};
	for (size_t i = 0; i < COUNT_OF(exits->needing); i++)
		savable += exits->needing[i];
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
	json_object_put(exits->balances);
	exits->balances = NULL;
}
