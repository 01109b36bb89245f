/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records of one job or step. */
#include "cli/log/timeline.h"

#include <search.h>
#include <string.h>

#include "cli/util/must.h"

/*
 * The most aliases that are remembered. Any further tasks of an array are found
 * only by records that name the array.
 */
#define ALIASES_MAX 65536

struct alias {
	uint64_t raw_id;
	struct job_id id;
};

static int by_raw_id(const void *left, const void *right)
{
	const struct alias *a = left;
	const struct alias *b = right;

	return (a->raw_id > b->raw_id) - (a->raw_id < b->raw_id);
}

static const struct alias *find_alias(const struct timeline *timeline,
				      uint64_t raw_id)
{
	struct alias key = { .raw_id = raw_id };
	struct alias *const *found = tfind(&key, &timeline->aliases, by_raw_id);

	return found ? *found : NULL;
}

static void add_alias(struct timeline *timeline, const struct record *record)
{
	struct alias *alias;

	if (!record->job_id || timeline->alias_count == ALIASES_MAX ||
	    find_alias(timeline, record->job_id))
		return;
	alias = must(malloc(sizeof(*alias)));
	*alias = (struct alias){ .raw_id = record->job_id, .id = record->id };
	must(tsearch(alias, &timeline->aliases, by_raw_id));
	timeline->alias_count++;
}

static int by_time(const void *left, const void *right)
{
	const struct timeline_entry *a = left;
	const struct timeline_entry *b = right;

	if (a->record.time_ms != b->record.time_ms)
		return a->record.time_ms < b->record.time_ms ? -1 : 1;
	return a->serial < b->serial ? -1 : 1;
}

/* Make room in a full timeline, by keeping only its first and last quarters. */
static void drop_middle(struct timeline *timeline)
{
	const size_t quarter = TIMELINE_ENTRIES / 4;
	struct timeline_entry *entries = timeline->entries;

	qsort(entries, timeline->count, sizeof(*entries), by_time);
	for (size_t i = quarter; i < 3 * quarter; i++)
		json_object_put(entries[i].record.json);
	memmove(entries + quarter, entries + 3 * quarter,
		quarter * sizeof(*entries));
	timeline->count = 2 * quarter;
}

static void keep_entry(struct timeline *timeline,
		       const struct timeline_entry *entry)
{
	if (timeline->count == TIMELINE_ENTRIES)
		drop_middle(timeline);
	json_object_get(entry->record.json);
	timeline->entries[timeline->count++] = *entry;
	timeline->records++;
	timeline->kills += entry->record.kills;
}

/* Empty a waiting place. Its record is kept if an alias has come meanwhile. */
static void end_wait(struct timeline *timeline, struct timeline_entry *entry)
{
	if (entry->record.json && find_alias(timeline, entry->record.job_id))
		keep_entry(timeline, entry);
	json_object_put(entry->record.json);
	entry->record.json = NULL;
}

static void start_wait(struct timeline *timeline,
		       const struct timeline_entry *entry)
{
	struct timeline_entry *place =
		&timeline->waiting[timeline->next_waiting++ % TIMELINE_WAITING];

	end_wait(timeline, place);
	json_object_get(entry->record.json);
	*place = *entry;
}

static bool is_of_job(const struct timeline *timeline,
		      const struct record *record)
{
	struct job_id raw = { .form = JOB_PLAIN, .number = record->job_id };

	return job_id_covers(&timeline->job, &record->id) ||
	       job_id_covers(&timeline->job, &raw);
}

/*
 * A "leftover" record names no step, so it is shown for every step of its job.
 */
static bool is_of_step(const struct timeline *timeline,
		       const struct record *record)
{
	return !timeline->step || !strcmp(record->step, timeline->step) ||
	       record_is(record, "leftover");
}

void timeline_add(struct timeline *timeline, const struct record *record)
{
	struct timeline_entry entry = { *record, timeline->serial++ };
	bool is_plain = record->id.form == JOB_PLAIN;
	bool is_wanted = is_of_job(timeline, record);

	if (is_wanted && !is_plain)
		add_alias(timeline, record);
	if (!is_of_step(timeline, record))
		return;
	if (is_wanted)
		keep_entry(timeline, &entry);
	else if (is_plain)
		start_wait(timeline, &entry);
}

void timeline_finish(struct timeline *timeline)
{
	for (size_t i = 0; i < TIMELINE_WAITING; i++)
		end_wait(timeline, &timeline->waiting[i]);
	for (size_t i = 0; i < timeline->count; i++) {
		struct record *record = &timeline->entries[i].record;
		const struct alias *alias =
			find_alias(timeline, record->job_id);

		if (alias && record->id.form == JOB_PLAIN)
			record->id = alias->id;
	}
	tdestroy(timeline->aliases, free);
	timeline->aliases = NULL;
	qsort(timeline->entries, timeline->count, sizeof(*timeline->entries),
	      by_time);
}

void timeline_clear(struct timeline *timeline)
{
	while (timeline->count)
		json_object_put(
			timeline->entries[--timeline->count].record.json);
}
