/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sentences that explain an OOM kill, as pure functions of its facts.
 * doc/why-was-my-job-killed.md shows them as a user sees them.
 */
#ifndef CGROUP2X_TASK_OOM_EXPLAIN_H
#define CGROUP2X_TASK_OOM_EXPLAIN_H

#include "common/cgroup/memory.h"
#include "common/report/event.h"
#include "plugins/task/cgroup2x/oom/kmsg.h"
#include "plugins/task/cgroup2x/oom/request.h"

/* What is known of one kill, or of several whose victims have no names. */
struct oom_facts {
	const struct event_source *source;
	const struct request *request;
	enum blame blame;
	struct memory_usage usage; /* just after the kill */
	uint64_t kills;
	const struct kmsg_kill *victim; /* NULL if it is not known */
	const uint32_t *rank; /* the rank of the victim's task, or NULL */
	/* The memory of the other victims that died at the same time. */
	uint64_t other_victims_bytes;
	/* A sentence on the memory that earlier jobs have left, or NULL. */
	const char *left_by;
};

/* Add who was killed, at which limit, what held the memory, and what to do. */
void oom_explain(const struct oom_facts *facts, struct text *text);

/* Add only who was killed and at which limit, without the pid or the node. */
void oom_explain_briefly(const struct oom_facts *facts, struct text *text);

#endif
