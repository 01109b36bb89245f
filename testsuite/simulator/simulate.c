/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * simulate [--trace] [FIRST_SEED [COUNT]]
 *
 * Play histories, and shorten one that fails. --trace prints all that happens
 * in each history, so that diff can show what a change to the janitor does.
 * Under "make check", which gives no arguments, $HISTORIES can set the count.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "unit/support/scratch.h"
#include "world.h"

#define HISTORIES 4000

/* Later seeds that have each found a fault. */
static const uint64_t finders[] = { 9251,   9829,   12225,   17649,   100542,
				    208715, 438284, 1008119, 2008783, 2219815 };

/*
 * Too rare for the default seeds: a stopped slurmstepd's late timer overwrites
 * an administrator's drain, and the stuck process exits a second later.
 */
static const struct history late_timer = {
	.release = LAYOUT_24_11,
	.timeouts = { .kill_wait_ms = 10000, .timeout_ms = 30000 },
	.cred_expire_ms = 120000,
	.is_calm = true,
	.count = 4,
	.actions = {
		{ .at_ms = 1000, .kind = SUBMIT,
		  .traits = HAS_CHILD | CHILD_IS_UNKILLABLE, .span_ms = 45000 },
		{ .at_ms = 10000, .kind = CANCEL },
		{ .at_ms = 30000, .kind = STOP_STEPD, .span_ms = 60000 },
		{ .at_ms = 75000, .kind = ADMIN_DRAINS },
	},
};

/*
 * Slurm's timers for three stuck steps are due at 70 s, 74.5 s and 79 s. The
 * outage ends at 74.3 s, while our reason waits for the last of them.
 */
#define STUCK_JOB(number)                                                   \
	{                                                                   \
		.at_ms = 1000, .kind = SUBMIT, .job = (number),             \
		.traits = HAS_CHILD | CHILD_IS_UNKILLABLE, .span_ms = 36650 \
	}
static const struct history outage_ends_amid_timers = {
	.release = LAYOUT_24_11,
	.timeouts = { .kill_wait_ms = 30000, .timeout_ms = 60000 },
	.cred_expire_ms = 120000,
	.is_calm = true,
	.count = 6,
	.actions = {
		STUCK_JOB(0), STUCK_JOB(1), STUCK_JOB(2),
		{ .at_ms = 10000, .kind = CANCEL, .job = 0 },
		{ .at_ms = 14500, .kind = CANCEL, .job = 1 },
		{ .at_ms = 19000, .kind = CANCEL, .job = 2 },
	},
};

/* Leave out each action that the failure does not need. */
static void shorten(struct history *history)
{
	for (size_t i = history->count; i--;) {
		struct history shorter = *history;

		shorter.count--;
		memmove(&shorter.actions[i], &shorter.actions[i + 1],
			(shorter.count - i) * sizeof(shorter.actions[0]));
		if (world_play(&shorter, false)) {
			*history = shorter;
			i = history->count;
		}
	}
}

static bool is_traced;

static bool passes(struct history history)
{
	if (is_traced)
		printf("Seed %" PRIu64 ":\n", history.seed);
	if (!world_play(&history, is_traced))
		return true;
	shorten(&history);
	if (history.seed)
		printf("Seed %" PRIu64 " fails. To replay it: simulate %" PRIu64
		       " 1\n",
		       history.seed, history.seed);
	history_print(&history);
	printf("FAILED: %s\n", world_play(&history, true));
	return false;
}

static bool known_histories_pass(void)
{
	bool all_pass = passes(late_timer);

	all_pass = passes(outage_ends_amid_timers) && all_pass;
	for (size_t i = 0; i < COUNT_OF(finders); i++)
		all_pass = passes(history_draw(finders[i])) && all_pass;
	return all_pass;
}

static bool read_number(const char *word, uint64_t *number)
{
	const char *end = text_number(word, 10, number);

	return end && !*end;
}

int main(int argc, char **argv)
{
	const char *wanted = getenv("HISTORIES");
	uint64_t first = 1;
	uint64_t count = HISTORIES;
	uint64_t played = 0;
	bool has_failed;

	is_traced = argc > 1 && !strcmp(argv[1], "--trace");
	argc -= is_traced;
	argv += is_traced;
	if (argc > 3 || (wanted && !read_number(wanted, &count)) ||
	    (argc > 1 && !read_number(argv[1], &first)) ||
	    (argc > 2 && !read_number(argv[2], &count))) {
		fputs("usage: simulate [--trace] [FIRST_SEED [COUNT]]\n",
		      stderr);
		return 2;
	}
	scratch_enter(NULL);
	has_failed = argc == 1 && !known_histories_pass();
	while (played < count && passes(history_draw(first + played)))
		played++;
	scratch_leave(NULL);
	printf("%" PRIu64 " histories passed, from seed %" PRIu64 "\n", played,
	       first);
	return has_failed || played < count;
}
