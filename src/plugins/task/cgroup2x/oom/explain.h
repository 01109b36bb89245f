/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for an OOM kill, as a pure function of its facts. */
#ifndef CGROUP2X_TASK_OOM_EXPLAIN_H
#define CGROUP2X_TASK_OOM_EXPLAIN_H

#include "common/cgroup/memory.h"
#include "common/report/event.h"
#include "plugins/task/cgroup2x/oom/kmsg.h"
#include "plugins/task/cgroup2x/oom/request.h"

/* doc/why-was-my-job-killed.md lists what is made of them. */
struct oom_facts {
	const struct event_source *source;
	const struct request *request;
	enum blame blame;
	struct memory_usage usage; /* just after the kill */
	uint64_t kills;
	const struct kmsg_kill *victim; /* NULL if it is not known */
	const uint32_t *rank; /* of the victim's task, or NULL */
	uint64_t other_victims_bytes; /* of those that died at the same time */
	const char *left_by; /* a sentence on earlier jobs' memory, or NULL */
};

/* Who was killed, at which limit, what held the memory, and what to do. */
void oom_explain(const struct oom_facts *facts, struct text *text);

/* Only the first two, and without the pid and the node. */
void oom_explain_briefly(const struct oom_facts *facts, struct text *text);

#endif
