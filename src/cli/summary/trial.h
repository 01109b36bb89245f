/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What enforcing would have changed, from the records of a trial. */
#ifndef CGROUP2X_CLI_SUMMARY_TRIAL_H
#define CGROUP2X_CLI_SUMMARY_TRIAL_H

#include "cli/summary/job_counter.h"
#include "cli/summary/tally.h"

#define TRIAL_OUTCOMES 7

/* Start from {0}. */
struct trial {
	struct tally users[TRIAL_OUTCOMES];
};

/* The jobs are counted in that counter, in groups from first_group on. */
void trial_add(struct trial *trial, const struct record *record,
	       struct job_counter *jobs, unsigned int first_group);

/* An array with an item for each outcome that there was. Clears the trial. */
struct json_object *trial_finish(struct trial *trial, size_t top);

/* Of an item in that array: "failed", to follow "would have". */
const char *trial_words(struct json_object *item);

#endif
