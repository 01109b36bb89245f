/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's id as users know it: 17, 1005_2 or 123+1. */
#ifndef CGROUP2X_CLI_ARGS_JOB_ID_H
#define CGROUP2X_CLI_ARGS_JOB_ID_H

#include "common/report/event.h"
#include "common/util/text.h"

enum job_form {
	JOB_PLAIN,
	JOB_ARRAY_TASK,
	JOB_HET_COMPONENT,
};

struct job_id {
	enum job_form form;
	uint64_t number;
	uint64_t index; /* of the task or the component */
};

/*
 * Read an id. Returns where it ends, or NULL if the text starts with none. A
 * job number of 0, a number of over 32 bits, and a "_" or "+" with no index
 * make no id.
 */
const char *job_id_parse(const char *text, struct job_id *id);

/* The id as text, in the form that job_id_parse() reads. */
struct word job_id_word(const struct job_id *id);

/*
 * Whether id is the wanted job or a part of it. A plain number stands for all
 * of its array or heterogeneous job, so 1005 covers 1005_2.
 */
bool job_id_covers(const struct job_id *wanted, const struct job_id *id);

/*
 * Whether wanted names this job, either by its JobIDRaw or as in
 * job_id_covers(). If wanted is NULL, every job matches.
 */
bool job_id_matches(const struct job_id *wanted,
		    const struct event_source *job);

#endif
