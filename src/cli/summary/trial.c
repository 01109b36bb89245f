/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What enforcing would have changed, from the records of a trial. */
#include "cli/summary/trial.h"

#include <string.h>

#include "cli/util/must.h"

/* The worst come first. */
static const struct {
	const char *action;
	const char *words;
} outcomes[TRIAL_OUTCOMES] = {
	{ "would_fail",
	  "had a step fail as OUT_OF_MEMORY, for a kill that stock misses" },
	{ "would_end", "had a step ended" },
	{ "would_pause", "been slowed in a retry loop" },
	{ "would_refuse", "been capped by PidsPerCpu" },
	{ "would_kill", "had escaped processes killed" },
	{ "would_send", "been sent the memory signal" },
	{ "would_resume", "had the node resumed after a drain" },
};

/* The index of the object's "action" in outcomes, or else TRIAL_OUTCOMES. */
static unsigned int outcome_of(struct json_object *object)
{
	const char *action = field_text(object, "action");
	unsigned int i = 0;

	while (i < TRIAL_OUTCOMES && strcmp(outcomes[i].action, action) != 0)
		i++;
	return i;
}

void trial_add(struct trial *trial, const struct record *record,
	       struct job_counter *jobs, unsigned int first_group)
{
	const unsigned int outcome = outcome_of(record->json);

	if (outcome == TRIAL_OUTCOMES)
		return;
	if (job_counter_add(jobs, first_group + outcome, "", record->job_id))
		tally_add(&trial->users[outcome],
			  *record->user ? record->user : "unknown",
			  (uint64_t[FIGURE_COUNT]){ [FIGURE_JOBS] = 1 });
}

static struct json_object *item_of(const struct tally *users,
				   const char *action)
{
	struct json_object *item = json_object_new_object();
	uint64_t jobs = users->rest.figures[FIGURE_JOBS];

	field_set_text(item, "action", action);
	for (size_t i = 0; i < users->count; i++) {
		struct json_object *user = json_object_new_object();

		field_set_text(user, "name", users->rows[i].name);
		field_set_number(user, "jobs",
				 users->rows[i].figures[FIGURE_JOBS]);
		field_append(item, "users", user);
		jobs += users->rows[i].figures[FIGURE_JOBS];
	}
	field_set_number(item, "jobs", jobs);
	return item;
}

struct json_object *trial_finish(struct trial *trial, size_t top)
{
	struct json_object *items = must(json_object_new_array());

	for (size_t i = 0; i < TRIAL_OUTCOMES; i++) {
		struct tally *users = &trial->users[i];

		tally_trim(users, top);
		if (users->count)
			array_append(items, item_of(users, outcomes[i].action));
		free(users->rows);
		*users = (struct tally){ 0 };
	}
	return items;
}

const char *trial_words(struct json_object *item)
{
	return outcomes[outcome_of(item)].words;
}
