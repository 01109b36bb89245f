/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A large node in an outage: every one of its jobs is cancelled, and is stuck
 * for some minutes. The history is calm, so every deadline is checked.
 */
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "unit/support/scratch.h"
#include "world.h"

#define CANCEL_MS (30 * SECOND_MS)
/* A child is unkillable for twice this. */
#define OUTAGE_SPAN_MS (150 * SECOND_MS)
/*
 * Several times what a read of a file in /proc or of a cgroup takes on a busy
 * node.
 */
#define OPEN_COST_US 200

enum trouble {
	JUST_THE_OUTAGE,
	EARLIER_DRAIN,
	UNLISTED_SURVIVORS,
	DEAD_STEPDS,
	TROUBLES,
};

static void add(struct history *history, int64_t at_ms, enum action_kind kind,
		int job)
{
	history->actions[history->count++] =
		(struct action){ .at_ms = at_ms,
				 .kind = kind,
				 .job = job,
				 .traits = HAS_CHILD | CHILD_IS_UNKILLABLE,
				 .span_ms = OUTAGE_SPAN_MS };
}

static const char *play(enum trouble trouble)
{
	static struct history history;
	const char *failure;

	history = (struct history){
		.release = LAYOUT_25_11,
		.timeouts = { .kill_wait_ms = 30 * SECOND_MS,
			      .timeout_ms = 60 * SECOND_MS },
		.cred_expire_ms = 120 * SECOND_MS,
		.is_calm = true,
		.hides_exits = trouble == UNLISTED_SURVIVORS,
		.open_cost_us = OPEN_COST_US,
	};
	for (int job = 0; job < JOBS; job++)
		add(&history, 1, SUBMIT, job);
	if (trouble == EARLIER_DRAIN)
		add(&history, CANCEL_MS / 2, ADMIN_DRAINS, 0);
	for (int job = 0; trouble == DEAD_STEPDS && job < JOBS; job++)
		add(&history, CANCEL_MS / 2, KILL_STEPD, job);
	for (int job = 0; job < JOBS; job++)
		add(&history, CANCEL_MS + job / 32 * SECOND_MS, CANCEL, job);
	failure = world_play(&history, false);
	if (failure)
		return failure;
	if (world.step_count != JOBS || !world.steps[0].has_seen_drain)
		return "the outage did not come about";
	return strcmp(controller_node_reason(),
		      trouble == EARLIER_DRAIN ? ADMIN_REASON : "") != 0 ?
		       "the node has the wrong reason at the end" :
		       NULL;
}

int main(void)
{
	struct rlimit files;
	bool has_failed = false;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	scratch_enter(NULL);
	for (enum trouble trouble = 0; trouble < TROUBLES; trouble++) {
		const char *failure = play(trouble);

		printf("outage %d of %d jobs: %s\n", (int)trouble, JOBS,
		       failure ? failure : "passed");
		has_failed = has_failed || failure;
	}
	scratch_leave(NULL);
	return has_failed;
}
