/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * inotify on the directories that hold steps: it tells of a step's creation,
 * of its removal and of each change to its notes. It also removes a job's
 * directory that has been left without steps.
 */
#ifndef CGROUP2X_JANITOR_TREE_WATCH_H
#define CGROUP2X_JANITOR_TREE_WATCH_H

#include "janitor/context.h"

struct tree_watch;

/* on_step(path, data) is called for every step there is, and at each change. */
struct tree_watch *
tree_watch_create(struct context *context,
		  int (*on_step)(const char *path, void *data), void *data);

/* Accepts NULL. */
void tree_watch_destroy(struct tree_watch *tree);

/* Do what is due. Returns when more is, or NEVER_MS. */
int64_t tree_watch_run_due(struct tree_watch *tree);

/* Call on_step for this step now. If it fails, the next run plans a retry. */
void tree_watch_tell_of(struct tree_watch *tree, const char *path);

/* Whether there may be steps that it has not told of. */
bool tree_watch_is_blind(const struct tree_watch *tree);

#endif
