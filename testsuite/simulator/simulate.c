/* SPDX-License-Identifier: GPL-2.0-or-later */
/* simulate [FIRST_SEED [COUNT]]: play histories, and shorten one that fails. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "unit/support/scratch.h"
#include "world.h"

#define HISTORIES 4000

/* Later seeds that have each found a fault. */
static const uint64_t finders[] = { 9251, 9829, 100542, 438284, 1008119 };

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

static bool passes(uint64_t seed)
{
	struct history history = history_draw(seed);

	if (!world_play(&history, false))
		return true;
	shorten(&history);
	printf("Seed %" PRIu64 " fails. To replay it: simulate %" PRIu64 " 1\n",
	       seed, seed);
	history_print(&history);
	printf("FAILED: %s\n", world_play(&history, true));
	return false;
}

static bool read_number(const char *word, uint64_t *number)
{
	const char *end = text_number(word, 10, number);

	return end && !*end;
}

int main(int argc, char **argv)
{
	uint64_t first = 1;
	uint64_t count = HISTORIES;
	uint64_t played = 0;
	bool has_failed = false;

	if (argc > 3 || (argc > 1 && !read_number(argv[1], &first)) ||
	    (argc > 2 && !read_number(argv[2], &count))) {
		fputs("usage: simulate [FIRST_SEED [COUNT]]\n", stderr);
		return 2;
	}
	scratch_enter(NULL);
	for (size_t i = 0; argc == 1 && i < COUNT_OF(finders); i++)
		has_failed = !passes(finders[i]) || has_failed;
	while (played < count && passes(first + played))
		played++;
	scratch_leave(NULL);
	printf("%" PRIu64 " histories passed, from seed %" PRIu64 "\n", played,
	       first);
	return has_failed || played < count;
}
