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
	STATE_RUNNING, /* must be 0: a step has it unless another is set */
	STATE_SUSPENDED,
	STATE_PAUSED, /* a process is held, to slow a storm of OOM kills */
	STATE_ENDING,
	STATE_STUCK, /* something has outlived SIGKILL */
	/* Two looks have found no slurmstepd, and the step is not stuck. */
	STATE_LEFT_OVER,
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
	/* The lower of the step's and the job's limits, or NO_LIMIT. */
	uint64_t limit_bytes;
	bool is_throttled;
	uint64_t kills;
	int pressure; /* in hundredths of a percent, or -1 */
	int64_t held_ms; /* how long storms have held the step's processes */
	/*
	 * When SIGKILL was sent, or else when the wait began. If an earlier run
	 * has survivors, this is the time of that run's kill. It is 0 if no
	 * note gives a time.
	 */
	int64_t killed_ms;
	int64_t stuck_ms; /* for at least how long survivors have resisted */
	/*
	 * slurmstepd's blocked thread, sought only if killed_ms is set and
	 * nothing else survives.
	 */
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
 * and steps may be missing. If slurmd does not run and has no cgroups, this
 * complains too, but returns 0. Call snapshot_clear() in every case.
 */
int snapshot_take(struct snapshot *snapshot, const struct node *node,
		  const char *name);

/* Drop the steps of all jobs but the wanted one. NULL keeps every step. */
void snapshot_keep(struct snapshot *snapshot, const struct job_id *wanted);

/*
 * Collect evidence for each step that is stuck or left over. Each such step
 * gets a struct evidence, which is empty if its cgroup cannot be opened. Once
 * COMMAND_ALL_STACKS_MS has passed, the remaining steps get no stacks.
 */
void snapshot_add_evidence(struct snapshot *snapshot);

/* Free the steps, and leave the snapshot empty. */
void snapshot_clear(struct snapshot *snapshot);

/* Whether the step is stuck or left over. */
bool step_is_troubled(const struct step_view *step);

/* The state as "status" and "metrics" print it, such as "left_over". */
const char *step_state_name(enum step_state state);

#endif
