/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rule that decides whether the janitor drains the node, changes its reason
 * or resumes it. The rule calls nobody and reads no clock. node_state.c reads
 * the node's state, asks drain_decide() for a "move", and makes that move.
 *
 * A node's reason is of one of three kinds:
 *
 * - Slurm's: Slurm's timer has written it, over whatever reason the node had.
 *   That timer is the thread in slurmstepd that drains the node with "Kill task
 *   failed" when UnkillableStepTimeout is over.
 * - Ours: the janitor has written it. It says what is stuck.
 * - Foreign: anybody else has written it, such as an administrator.
 *
 * A change to the rule must keep two promises. A foreign reason that the
 * janitor saw shortly before Slurm overwrote it is put back, if a step that the
 * janitor knows of explains Slurm's drain. And the janitor resumes only a node
 * that it saw in service shortly before the drain, and on which it has seen no
 * foreign reason since. doc/internals/janitor.md describes the two races that
 * remain.
 */
#ifndef CGROUP2X_JANITOR_DRAIN_RULE_H
#define CGROUP2X_JANITOR_DRAIN_RULE_H

#include <stdbool.h>
#include <stdint.h>

#include "common/janitor_protocol.h"

#define DRAIN_REASON_SIZE 1024

/* A view is the node's state, as one read from the controller has shown it. */
struct drain_view {
	bool drained; /* whether the node has Slurm's DRAIN flag */
	bool failing; /* whether the node has Slurm's FAIL flag */
	/*
	 * True if something besides a drain keeps the node out of service: it
	 * is down or failing, has an invalid registration, is to be rebooted,
	 * or is powered down or about to be.
	 */
	bool held;
	/*
	 * How long ago the reason was set, by the controller's clock. That
	 * clock counts whole seconds.
	 */
	int64_t reason_age_ms;
	char reason[DRAIN_REASON_SIZE]; /* "" if the node has none */
};

/*
 * What the rule remembers from one view to the next. The state file keeps it
 * across restarts of the janitor. Start from {0}, which means that nothing is
 * known.
 */
struct drain_history {
	int64_t seen_ms; /* the wall clock time of the last view */
	/*
	 * True if the node was in service shortly before its present drain, if
	 * any, and has shown no foreign reason since. AutoResume needs this. A
	 * node that is down as "Not responding" counts as in service.
	 */
	bool was_in_service;
	/* True if the FAIL flag is to be put back with the foreign reason. */
	bool foreign_failing;
	/* The foreign reason to put back if Slurm overwrites it, or "". */
	char foreign[DRAIN_REASON_SIZE];
	/*
	 * The latest reason that the janitor has set out to write, or "". A
	 * reason counts as ours only if it equals ours or ours_before.
	 */
	char ours[DRAIN_REASON_SIZE];
	/*
	 * The reason of ours that the latest one was to replace, or "". The
	 * node still shows it if that write never reached the controller.
	 */
	char ours_before[DRAIN_REASON_SIZE];
};

/* What the node's steps and the site's settings ask for at present. */
struct drain_need {
	/*
	 * The reason for the step that a drain is to be blamed on, or NULL. A
	 * step has a reason from shortly before Slurm's timer may fire for it,
	 * and keeps it for a while after its survivors have gone.
	 */
	const char *reason;
	/*
	 * True if Slurm has not drained the node for an unkillable step, so
	 * that the janitor has to. reason must then not be NULL.
	 */
	bool must_drain;
	/* True if something on the node resists SIGKILL, or may do so. */
	bool stuck;
	/*
	 * True if Slurm's timer is about to fire for another step, and would
	 * overwrite any reason that is written now. See schedule.h.
	 */
	bool in_burst;
	bool auto_resume; /* the setting AutoResume */
};

/*
 * What is to be written to the node's state. The state file stores these
 * numbers, so keep their order. state_file.c takes DRAIN_UNDRAIN for the
 * highest.
 */
enum drain_move {
	DRAIN_NOTHING,
	DRAIN_WRITE_OURS, /* drain, with history->ours */
	DRAIN_WRITE_FOREIGN, /* drain or fail, with history->foreign */
	DRAIN_UNDRAIN,
};

/* Whether the node is drained, with a reason that Slurm's timer writes. */
bool drain_is_slurms(const struct drain_view *view);

/*
 * Take in a new view, and return the move that it calls for. wall_ms is the
 * present time on the wall clock.
 *
 * This updates history. The caller must save history before it makes the move.
 * Otherwise a janitor that dies in between would leave a reason that the next
 * janitor takes for a foreign one.
 */
enum drain_move drain_decide(struct drain_history *history,
			     const struct drain_view *view,
			     const struct drain_need *need, int64_t wall_ms);

/*
 * Whether the history has a drain of ours that AutoResume would be allowed to
 * lift, once nothing is stuck and the node is not held.
 */
bool drain_is_resumable(const struct drain_history *history);

#endif
