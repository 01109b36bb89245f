/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Walking a tree of cgroups. A job can make one of any depth and width, so a
 * walk uses no recursion, no paths and two descriptors, and takes linear time.
 */
#ifndef CGROUP2X_CGROUP_TREE_H
#define CGROUP2X_CGROUP_TREE_H

#include "common/util/pidlist.h"

struct tree_visitor {
	/* On each cgroup before its children, the top included. */
	int (*enter)(int dir_fd, void *data);
	/* On each cgroup after its children, the top excluded. */
	int (*leave)(int parent_fd, const char *name, void *data);
	/* The name of a child of the top to leave out, or NULL. */
	const char *skip;
	void *data;
};

/* Goes on after an error, and returns the first. Vanishing is no error. */
int tree_walk(int top_fd, const struct tree_visitor *visitor);

/* Add the ids in this file of every cgroup. */
int tree_list(int top_fd, const char *file, const char *skip,
	      struct pidlist *list);

/* The sum of one counter over every cgroup. */
int tree_sum(int top_fd, const char *file, const char *key, uint64_t *sum);

/* Remove every cgroup below the top. -EBUSY if one still has processes. */
int tree_prune(int top_fd);

/* Whether an error means only that a cgroup has been removed. */
bool tree_vanished(int rc);

/* Like keep_first_error(), but a cgroup that is not there is no error. */
void tree_note_error(int *first, int rc);

#endif
