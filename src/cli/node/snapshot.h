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
	STATE_PAUSED, /* a process is held, to slow a storm of OOM kills */
	STATE_ENDING,
	STATE_STUCK, /* something has outlived SIGKILL */
	STATE_LEFT_OVER, /* the step's slurmstepd is gone */
	STATE_COUNT,
};

struct step_view {
	char *path;
	struct step_name name;
	struct event_source source;
	bool has_notes; /* whether our plugins have noted the step's owner */
	pid_t stepd; /* 0 if it is gone */
	enum step_state state;
	size_t processes;
	bool has_memory;
	struct memory_usage memory;
	uint64_t limit_bytes; /* the step's or job's, if lower; or NO_LIMIT */
	bool is_throttled;
	uint64_t kills;
	int pressure; /* in hundredths of a percent, or -1 */
	int64_t held_ms; /* how long storms have held the step's processes */
	int64_t killed_ms; /* when SIGKILL was sent; 0 if no note says so */
	int64_t stuck_ms; /* for at least how long survivors have resisted */
	/* slurmstepd's blocked thread, sought only if nothing else survives. */
	struct blocked_thread stepd_thread;
	struct pidlist survivors; /* the threads to get evidence of */
	struct evidence *evidence; /* or NULL */
};

struct snapshot {
	struct layout layout;
	struct step_view *steps; /* by job and step */
	size_t count;
};

/*
 * Fill in snapshot. Several slurmds can share a host: name chooses the steps of
 * one of them, and NULL those of all. This takes SETTLE_MS longer if a step
 * needs a second look. On failure it complains and returns a negative errno,
 * and steps may be missing. Call snapshot_clear() in either case.
 */
int snapshot_take(struct snapshot *snapshot, const struct node *node,
		  const char *name);

/* Drop the steps of all jobs but the wanted one. NULL keeps every step. */
void snapshot_keep(struct snapshot *snapshot, const struct job_id *wanted);

/* Collect evidence for each step that is stuck or left over. */
void snapshot_add_evidence(struct snapshot *snapshot);

/* Free the steps, and leave the snapshot empty. */
void snapshot_clear(struct snapshot *snapshot);

/* Whether the step is stuck or left over. */
bool step_is_troubled(const struct step_view *step);

/* The state as "status" and "metrics" print it, such as "left_over". */
const char *step_state_name(enum step_state state);

#endif
