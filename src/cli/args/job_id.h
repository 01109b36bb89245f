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

/* Returns where the id ends, or NULL if the text starts with none. */
const char *job_id_parse(const char *text, struct job_id *id);

struct word job_id_word(const struct job_id *id);

/* A plain number stands for all of its array or heterogeneous job. */
bool job_id_covers(const struct job_id *wanted, const struct job_id *id);

/* The same for a job of this node, which its raw id names too. NULL names all.
 */
bool job_id_names(const struct job_id *wanted, const struct event_source *job);

#endif
