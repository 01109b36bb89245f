/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How long steps took to go after SIGKILL, and which UnkillableStepTimeout
 * would have been enough. A step is called late if it exited after the timeout.
 */
#ifndef CGROUP2X_CLI_SUMMARY_EXITS_H
#define CGROUP2X_CLI_SUMMARY_EXITS_H

#include "cli/log/record.h"

#define EXIT_BUCKETS 10
#define EXIT_ADVICE_MAX 3
/* The largest UnkillableStepTimeout that Slurm takes as a number. */
#define TIMEOUT_MAX_S 65533

/* Start from zeroes. */
struct exits {
	/* All slow exits: their number, the longest, and their histogram. */
	uint64_t count;
	int64_t longest_ms;
	uint64_t buckets[EXIT_BUCKETS];
	/* How many steps were late. */
	uint64_t late;
	/* Steps that outlasted the timeout, and have no exit on record. */
	uint64_t unfinished;
	/* Late steps that needed more than TIMEOUT_MAX_S. */
	uint64_t hopeless;
	/* For each step, its "unkillable" records less its late exits. */
	struct json_object *balances;
	/*
	 * The "unkillable" records, counted by their duration in seconds. That
	 * shows which timeout was in force. timeout_count is their total.
	 */
	uint64_t timeouts[TIMEOUT_MAX_S + 1];
	uint64_t timeout_count;
	/*
	 * Late steps that were dumping core or freeing memory, counted by the
	 * timeout in seconds that they needed. Hopeless steps are left out.
	 */
	uint64_t working[TIMEOUT_MAX_S + 1];
	/* The same for all other late steps, which waited for something. */
	uint64_t waiting[TIMEOUT_MAX_S + 1];
	/* How many waited, the hopeless included, and the longest wait. */
	uint64_t waited;
	int64_t longest_wait_ms;
};

struct exit_advice {
	/* Steps that outlasted the timeout, whether or not they have exited. */
	uint64_t overdue;
	uint64_t unfinished; /* as in struct exits */
	uint64_t hopeless; /* as in struct exits */
	/* Late steps that waited too long for any choice to cover them. */
	uint64_t outages;
	int64_t longest_outage_ms;
	/*
	 * The timeouts that would have been enough for half, nine tenths and
	 * all of the late steps that are neither outages nor hopeless. Choices
	 * that are equal are given once.
	 */
	size_t count;
	struct {
		uint64_t timeout_s;
		uint64_t steps; /* that would have gone in time */
	} choices[EXIT_ADVICE_MAX];
};

/* Offer a record, in any order. Only "unkillable" and "slow_exit" count. */
void exits_add(struct exits *exits, const struct record *record);

/* Fill in advice from the records that have been added. */
void exits_advise(const struct exits *exits, struct exit_advice *advice);

/* Free what exits_add() has allocated. */
void exits_clear(struct exits *exits);

/* Where a bucket of the histogram starts. It ends where the next one starts. */
int64_t exits_bucket_ms(size_t bucket);

#endif
