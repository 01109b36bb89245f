/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The proof that a parent runs a retry loop, which decides when it may be held.
 * These functions do no I/O, and change only the loop that they are given.
 * limiter.h defines the words, and doc/internals/storms.md gives the rules in
 * full.
 */
#ifndef CGROUP2X_TASK_STORM_LOOP_H
#define CGROUP2X_TASK_STORM_LOOP_H

#include <stdbool.h>
#include <stdint.h>

/* What ties an OOM kill to a child. A greater value proves more. */
enum kill_link {
	KILL_NONE,
	KILL_UNNAMED, /* the step had a kill, and any child may be its victim */
	KILL_OF_STEP, /* the child ran srun, whose step had a kill */
	KILL_BELOW, /* the victim was a descendant of the child */
	KILL_SELF, /* the child was the victim */
};

/* What is known of a child that has ended, or has run for a long time. */
struct attempt {
	uint64_t command; /* the hash of command.h; 0 if it is not known */
	int64_t ran_ms;
	enum kill_link kill;
	bool has_status; /* true only for the child of a frozen parent */
	int wait_status;
	/* True if its parent was seen waiting for it, and may be held. */
	bool was_waited_for;
	bool is_sleep; /* true if it is the sleep command */
	/* True if an earlier part of its pipeline had a kill. */
	bool is_fed_by_victim;
	/* True if it is a wrapper that started other work after its victim. */
	bool went_on;
	/*
	 * True if its parent has reaped, since the last attempt, a child that
	 * no scan saw. That child may have succeeded.
	 */
	bool may_follow_success;
};

/* One parent's latest attempts. Start from {0}. */
struct retry_loop {
	uint64_t command; /* the command that those attempts ran */
	uint32_t failures; /* in a row, each one proved */
	uint32_t doubts; /* attempts that had a kill, but no known status */
	uint32_t false_doubts; /* how often a status disproved the doubts */
	uint32_t waits; /* how many gaps the parent has been given */
	uint32_t unread; /* in a row: see loop_add_unread() */
	bool has_escaped; /* see loop_note_escape() */
};

/*
 * Add a child of the parent to its loop. The child counts as a failure, as a
 * doubt, as progress, or not at all. Progress ends the loop. A failure or a
 * doubt of another command begins a new one. Returns true for a failure.
 */
bool loop_add_attempt(struct retry_loop *loop, const struct attempt *attempt);

/* Forget the attempts so far. Only false_doubts is kept. */
void loop_end(struct retry_loop *loop);

/* Whether the loop has any failure or doubt. */
bool loop_has_begun(const struct retry_loop *loop);

/*
 * Call this before adding a child for which the parent was not frozen. If it is
 * an attempt that was killed when the loop was proved already, it has
 * "escaped", and has_escaped is set until the loop ends. rounds is
 * OomStormRounds.
 */
void loop_note_escape(struct retry_loop *loop, uint32_t rounds,
		      const struct attempt *attempt);

/*
 * Count a victim that looks like a retry, but whose command could not be read.
 * It adds nothing to the proof. Returns whether it is to get a gap all the
 * same, which up to UNREAD_GAPS_MAX in a row do in a loop that is proved.
 */
bool loop_add_unread(struct retry_loop *loop, uint32_t rounds);

/*
 * Whether to freeze the parent while its attempt is alive. There are two
 * reasons to freeze.
 *
 * One is that the loop is proved. The other is that it has enough doubts, as
 * when the attempt is a wrapper such as timeout. Only an exit status can settle
 * a doubt, and the kernel shows a status only until the parent has taken it.
 * Until the loop is proved, such a parent is let go as soon as the status has
 * been read.
 */
bool loop_wants_freeze(const struct retry_loop *loop, uint32_t rounds);

/*
 * The gap for a failure during which the parent was frozen. It counts from the
 * start of that attempt, and doubles with each call, up to longest_ms. Returns
 * 0 if the loop had not been proved before this failure.
 */
int64_t loop_take_gap_ms(struct retry_loop *loop, uint32_t rounds,
			 int64_t longest_ms);

#endif
