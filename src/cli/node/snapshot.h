/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The steps of this node at one moment. */
#ifndef CGROUP2X_CLI_NODE_SNAPSHOT_H
#define CGROUP2X_CLI_NODE_SNAPSHOT_H

#include "cli/args/job_id.h"
#include "cli/node/node.h"
#include "common/cgroup/memory.h"
#include "common/cgroup/scan.h"
#include "common/evidence/evidence.h"
#include "common/report/event.h"
#include "common/proc/blocked.h"

enum step_state {
	STATE_RUNNING,
	STATE_SUSPENDED,
	STATE_PAUSED, /* a storm holds a process of it */
	STATE_ENDING,
	STATE_STUCK, /* something has outlived SIGKILL */
	STATE_LEFT_OVER, /* its slurmstepd is gone */
	STATE_COUNT,
};

struct step_view {
	char *path;
	struct step_name name;
	struct event_source source;
	bool has_notes;
	pid_t stepd; /* 0 if it is gone */
	enum step_state state;
	size_t processes;
	bool has_memory;
	struct memory_usage memory;
	uint64_t limit_bytes; /* the step's or job's, if lower; or NO_LIMIT */
	bool is_throttled;
	uint64_t kills;
	int pressure; /* in hundredths of a percent, or -1 */
	int64_t held_ms; /* for how long storms have held a process of it */
	int64_t killed_ms; /* when SIGKILL was sent; 0 if no note says so */
	int64_t stuck_ms; /* for at least how long survivors have resisted */
	struct blocked_thread stepd_thread; /* if there is no other survivor */
	struct pidlist survivors; /* the threads to get evidence of */
	struct evidence *evidence; /* or NULL */
};

struct snapshot {
	struct layout layout;
	struct step_view *steps; /* by job and step */
	size_t count;
};

/*
 * Several slurmds can share a host. name chooses the steps of one of them, and
 * NULL those of all. This takes 2 s longer if a step needs a second look. On
 * failure it prints an error, and steps may be missing.
 */
int snapshot_take(struct snapshot *snapshot, const struct node *node,
		  const char *name);

/* Drop the steps of other jobs. */
void snapshot_keep(struct snapshot *snapshot, const struct job_id *wanted);

/* Collect evidence for each step that is stuck or left over. */
void snapshot_add_evidence(struct snapshot *snapshot);

void snapshot_clear(struct snapshot *snapshot);

/* Whether the step is stuck or left over. */
bool step_is_troubled(const struct step_view *step);

const char *step_state_name(enum step_state state);

#endif
