/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When a parent may be held: the proof that it runs a retry loop. These are
 * pure functions. doc/storms.md has the rules in words.
 */
#ifndef CGROUP2X_TASK_STORM_LOOP_H
#define CGROUP2X_TASK_STORM_LOOP_H

#include <stdbool.h>
#include <stdint.h>

/* What ties an OOM kill to a child. A greater value proves more. */
enum kill_link {
	KILL_NONE,
	KILL_UNNAMED, /* the step had a kill, and nobody knows the victim */
	KILL_OF_STEP, /* the child ran srun, whose step had a kill */
	KILL_BELOW, /* the victim was a descendant of the child */
	KILL_SELF,
};

/* What is known of a child that has ended, or has run for a long time. */
struct attempt {
	uint64_t command; /* see command.h; 0 if it could not be read */
	int64_t ran_ms;
	enum kill_link kill;
	bool has_status; /* only the child of a frozen parent has one */
	int wait_status;
	bool was_waited_for; /* by a parent that may be held */
	bool is_sleep;
	bool is_fed_by_victim; /* an earlier part of its pipeline had a kill */
	bool went_on; /* it started other work after its victim */
	/* Its parent has reaped a child that nobody saw, which may have
	 * succeeded. */
	bool may_follow_success;
};

/* One parent's latest attempts. Start from {0}. */
struct retry_loop {
	uint64_t command;
	uint32_t failures; /* in a row, each one proved */
	uint32_t doubts; /* attempts that had a kill, but no known status */
	uint32_t false_doubts; /* times that a status then showed no failure */
	uint32_t waits; /* that the parent has been given */
};

/* Returns whether the attempt is a proved failure. */
bool loop_add_attempt(struct retry_loop *loop, const struct attempt *attempt);

/* Forget the attempts so far, because the parent has made progress. */
void loop_end(struct retry_loop *loop);

/* Whether it has an attempt that has failed, or that may have. */
bool loop_has_begun(const struct retry_loop *loop);

/*
 * Whether to freeze the parent while a child with this command is alive. rounds
 * is OomStormRounds.
 *
 * That is so in a proved loop. It is also so where only an exit status can give
 * the proof, as for a wrapper such as timeout. The kernel shows a status only
 * until the parent has taken it. Such a parent is let go as soon as the status
 * has been read, and waits for nothing.
 */
bool loop_wants_freeze(const struct retry_loop *loop, uint32_t rounds,
		       uint64_t command);

/*
 * After a failure for which the parent was frozen: how long after the start of
 * that attempt the parent may hear of it. 0 if the loop was not proved before.
 */
int64_t loop_take_gap_ms(struct retry_loop *loop, uint32_t rounds,
			 int64_t longest_ms);

#endif
