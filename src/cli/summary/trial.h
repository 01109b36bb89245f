/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What enforcing would have changed. In a trial, a node has Enforce=no, and its
 * records have actions such as "would_end". Each such action that trial.c lists
 * is an outcome.
 */
#ifndef CGROUP2X_CLI_SUMMARY_TRIAL_H
#define CGROUP2X_CLI_SUMMARY_TRIAL_H

#include "cli/summary/job_counter.h"
#include "cli/summary/tally.h"

#define TRIAL_OUTCOMES 7

/* For each outcome, the number of jobs of each user. Start from {0}. */
struct trial {
	struct tally users[TRIAL_OUTCOMES];
};

/*
 * Offer a record. A job counts once for each outcome. To that end the trial
 * uses TRIAL_OUTCOMES groups of the counter, from first_group on.
 */
void trial_add(struct trial *trial, const struct record *record,
	       struct job_counter *jobs, unsigned int first_group);

/*
 * Return a JSON array, which the caller releases, and clear the trial. There is
 * an item for each outcome that occurred, which names at most top users.
 */
struct json_object *trial_finish(struct trial *trial, size_t top);

/*
 * The words for an item of that array. They follow "would have", as in "had a
 * step ended".
 */
const char *trial_words(struct json_object *item);

#endif
