/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How long steps took to go after SIGKILL. */
#include "cli/summary/exits.h"

#include <inttypes.h>

#include "cli/summary/thresholds.h"
#include "cli/util/must.h"
#include "common/util/clock.h"

/* Slurm's default, which is assumed if no record shows the site's. */
#define UNKILLABLE_TIMEOUT_MS 60000

int64_t exits_bucket_ms(size_t bucket)
{
	static const int starts_s[EXIT_BUCKETS] = { 0,	 5,   10,  30,	 60,
						    120, 300, 600, 1800, 3600 };

	return starts_s[bucket] * SECOND_MS;
}

/*
 * Keep unfinished up to date. change is 1 for an "unkillable" record, and -1
 * for a late exit. A requeued job can have the same step stuck twice, so each
 * exit cancels only one such record.
 */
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
	/* A balance is negative if an exit came before its "unkillable". */
	if (change > 0 && before >= 0)
		exits->unfinished++;
	else if (change < 0 && before > 0)
		exits->unfinished--;
}

/*
 * Whether the step was making progress. More time is all that such a step
 * needs, so it is never counted as an outage.
 */
static bool is_at_work(const struct record *record)
{
	return record_says(record, "cause", "core_dump") ||
	       record_says(record, "cause", "freeing_memory");
}

/* The timeout that covers an exit: rounded up, with a second to spare. */
static int64_t needed_s(int64_t duration_ms)
{
	return (duration_ms + SECOND_MS - 1) / SECOND_MS + 1;
}

static void add_unkillable(struct exits *exits, const struct record *record)
{
	add_to_balance(exits, record, 1);
	exits->timeouts[MIN(record->duration_ms / SECOND_MS, TIMEOUT_MAX_S)]++;
	exits->timeout_count++;
}

void exits_add(struct exits *exits, const struct record *record)
{
	const int64_t timeout_s = needed_s(record->duration_ms);
	size_t bucket = EXIT_BUCKETS - 1;

	if (record_is(record, "unkillable"))
		add_unkillable(exits, record);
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
	if (timeout_s > TIMEOUT_MAX_S)
		exits->hopeless++;
	else if (is_at_work(record))
		exits->working[timeout_s]++;
	else
		exits->waiting[timeout_s]++;
	if (is_at_work(record))
		return;
	exits->waited++;
	exits->longest_wait_ms =
		MAX(exits->longest_wait_ms, record->duration_ms);
}

/*
 * The longest timeout that is advised for a step that waited. The site's own
 * timeout is taken to be the median of those that the records show.
 */
static size_t longest_advised_s(const struct exits *exits)
{
	int64_t median_ms = 0;
	uint64_t seen = 0;

	for (size_t i = 0; 2 * seen < exits->timeout_count; i++) {
		seen += exits->timeouts[i];
		median_ms = (int64_t)i * SECOND_MS;
	}
	if (!median_ms)
		median_ms = UNKILLABLE_TIMEOUT_MS;
	return (size_t)needed_s(median_ms + MAX(median_ms, SOON_AFTER_MS));
}

void exits_advise(const struct exits *exits, struct exit_advice *advice)
{
	static const uint64_t percents[EXIT_ADVICE_MAX] = { 50, 90, 100 };
	const size_t wait_max_s = longest_advised_s(exits);
	uint64_t savable = 0;
	uint64_t saved = 0;
	size_t goal = 0;

	*advice = (struct exit_advice){
		.overdue = exits->late + exits->unfinished,
		.unfinished = exits->unfinished,
		.hopeless = exits->hopeless,
		.outages = exits->waited,
	};
	for (size_t i = 0; i <= TIMEOUT_MAX_S; i++) {
		const uint64_t waits = i <= wait_max_s ? exits->waiting[i] : 0;

		savable += exits->working[i] + waits;
		advice->outages -= waits;
	}
	if (advice->outages)
		advice->longest_outage_ms = exits->longest_wait_ms;
	for (size_t timeout_s = 0; saved < savable; timeout_s++) {
		size_t before = goal;

		saved += exits->working[timeout_s];
		if (timeout_s <= wait_max_s)
			saved += exits->waiting[timeout_s];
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
