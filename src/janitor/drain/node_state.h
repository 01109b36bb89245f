/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The only part of the janitor that reads or writes the node's state at the
 * controller. It works in a cycle: read the state, let rule.h decide on a move,
 * save the history to the state file, and then make the move. The move is made
 * even if the save fails. Every write follows a fresh read. Each call is made
 * in a child process, one at a time.
 *
 * The state is read:
 *
 * - around Slurm's timers, as schedule.h plans;
 * - after each write, to check it;
 * - when the janitor has to drain the node, or could resume it;
 * - once a stuck step's slurmstepd has exited;
 * - when the reason that the node should have changes;
 * - before each still_drained record;
 * - every so often while a slurmstepd may be running UnkillableStepProgram.
 *
 * A healthy node makes no call at all.
 */
#ifndef CGROUP2X_JANITOR_DRAIN_NODE_STATE_H
#define CGROUP2X_JANITOR_DRAIN_NODE_STATE_H

#include "janitor/drain/stuck_steps.h"

struct node_state;

/* Load the state file, and log it if that fails. NULL if there is no memory. */
struct node_state *node_state_create(const struct context *context);

/* Accepts NULL. A call that is under way is left to end by itself. */
void node_state_destroy(struct node_state *node, const struct context *context);

/*
 * Start the call that is due, or act on the one that has ended. Returns when to
 * call this again, with the steps gathered anew, or NEVER_MS.
 *
 * This keeps schedule->read_ms and schedule->explained_ms up to date. It also
 * sets context->drained_ms if a read has found the node drained or failing.
 */
int64_t node_state_run_due(struct node_state *node, struct context *context,
			   const struct stuck_steps *stuck_steps,
			   struct read_schedule *schedule);

#endif
