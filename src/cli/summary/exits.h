/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How long steps took to go after SIGKILL, and what timeout would have done. */
#ifndef CGROUP2X_CLI_SUMMARY_EXITS_H
#define CGROUP2X_CLI_SUMMARY_EXITS_H

#include "cli/log/record.h"

#define EXIT_BUCKETS 10
#define EXIT_ADVICE_MAX 3
/* The largest UnkillableStepTimeout that Slurm takes as a number. */
#define TIMEOUT_MAX_S 65533

/* Start from zeroes. */
struct exits {
	uint64_t count;
	int64_t longest_ms;
	uint64_t buckets[EXIT_BUCKETS];
	uint64_t late; /* steps that went after the timeout */
	uint64_t unfinished; /* and that have not been seen to */
	uint64_t hopeless; /* late steps that outlasted any timeout */
	/* By step: its unkillable records, less its late exits. */
	struct json_object *balances;
	/* Unkillable records, by the timeout that they show. */
	uint64_t timeouts[TIMEOUT_MAX_S + 1];
	uint64_t timeout_count;
	/* Late steps by the timeout that they needed: those that were at work,
	 */
	uint64_t working[TIMEOUT_MAX_S + 1];
	/* and those that waited for something. */
	uint64_t waiting[TIMEOUT_MAX_S + 1];
	uint64_t waited;
	int64_t longest_wait_ms;
};

struct exit_advice {
	uint64_t overdue; /* steps that outlasted the timeout */
	uint64_t unfinished; /* those of them with no exit on record */
	uint64_t hopeless; /* and those that outlasted any timeout */
	uint64_t outages; /* those that no choice is meant to cover */
	int64_t longest_outage_ms;
	size_t count;
	struct {
		uint64_t timeout_s;
		uint64_t steps; /* that would have gone in time */
	} choices[EXIT_ADVICE_MAX]; /* for half, nine tenths and all */
};

/* Records may come in any order. Other kinds are passed over. */
void exits_add(struct exits *exits, const struct record *record);

void exits_advise(const struct exits *exits, struct exit_advice *advice);
void exits_clear(struct exits *exits);

/* Where a bucket starts. It ends where the next does. */
int64_t exits_bucket_ms(size_t bucket);

#endif
