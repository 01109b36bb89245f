/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding the node's steps, with inotify on the cgroup directories above them.
 * The watch tells when a step's cgroup is made or removed, and when one of its
 * notes changes. If inotify fails, the tree is scanned every JANITOR_POLL_MS. A
 * scan tells only of the steps that exist, and of no removal.
 *
 * With proctrack/cgroup2x, the watch also removes the cgroup of a job that has
 * been left without steps.
 */
#ifndef CGROUP2X_JANITOR_TREE_WATCH_H
#define CGROUP2X_JANITOR_TREE_WATCH_H

#include "janitor/context.h"

struct tree_watch;

/*
 * on_step(path, data) is called for each step that a scan finds, and again at
 * each change to the step. It returns 0 or a negative errno, and an error leads
 * to a new scan later. The first tree_watch_run_due() makes the first scan.
 * Returns NULL if there is no memory.
 */
struct tree_watch *
tree_watch_create(struct context *context,
		  int (*on_step)(const char *path, void *data), void *data);

/* Accepts NULL. */
void tree_watch_destroy(struct tree_watch *tree);

/*
 * Handle the events that have come. Scan the tree, and remove the cgroups of
 * jobs without steps, if that is due. Returns when to call this again, or
 * NEVER_MS.
 */
int64_t tree_watch_run_due(struct tree_watch *tree);

/*
 * Call on_step for this path now. If that fails, the next tree_watch_run_due()
 * plans a new scan.
 */
void tree_watch_call_on_step(struct tree_watch *tree, const char *path);

/* Whether an error may have kept some step from being passed to on_step. */
bool tree_watch_is_blind(const struct tree_watch *tree);

#endif
