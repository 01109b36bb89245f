/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Walking a tree of cgroups. A job can make a tree of any depth and width. So a
 * walk uses no recursion and no full paths, keeps only two descriptors open,
 * and takes linear time.
 */
#ifndef CGROUP2X_CGROUP_TREE_H
#define CGROUP2X_CGROUP_TREE_H

#include "common/util/pidlist.h"

struct tree_visitor {
	/*
	 * If not NULL, called for each cgroup before its children, and for the
	 * top too.
	 */
	int (*enter)(int dir_fd, void *data);
	/*
	 * If not NULL, called for each cgroup after its children, but not for
	 * the top.
	 */
	int (*leave)(int parent_fd, const char *name, void *data);
	/* A child of the top to leave out with all below it, or NULL. */
	const char *skip;
	void *data;
};

/*
 * Visit the cgroup at top_fd and every cgroup below it. The walk goes on after
 * an error, unless it cannot get back to a parent, and returns the first error.
 * A cgroup that is removed meanwhile is no error.
 */
int tree_walk(int top_fd, const struct tree_visitor *visitor);

/*
 * Add the ids from every cgroup's file, such as "cgroup.procs", to list. The
 * list is not sorted. skip is as in struct tree_visitor.
 */
int tree_list(int top_fd, const char *file, const char *skip,
	      struct pidlist *list);

/*
 * Add up the counter named key in every cgroup's file. A cgroup that lacks the
 * file adds 0, and is no error.
 */
int tree_sum(int top_fd, const char *file, const char *key, uint64_t *sum);

/* Remove every cgroup below the top. Returns -EBUSY if one has processes. */
int tree_prune(int top_fd);

/* Whether an error means only that a cgroup has been removed. */
bool tree_vanished(int rc);

/* Like keep_first_error(), but a cgroup that is not there is no error. */
void tree_note_error(int *first, int rc);

#endif
