/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A growing list of process or thread ids. Start from {0}. */
#ifndef CGROUP2X_UTIL_PIDLIST_H
#define CGROUP2X_UTIL_PIDLIST_H

#include "common/util/base.h"

struct pidlist {
	pid_t *pids;
	size_t count;
	size_t capacity;
};

#define scoped_pidlist __attribute__((cleanup(pidlist_clear)))

/* Free the ids. The list is then empty, and can be used again. */
void pidlist_clear(struct pidlist *list);

/* Append an id. Fails only for lack of memory. */
int pidlist_add(struct pidlist *list, pid_t pid);

/*
 * Add the ids in the content of a file such as cgroup.procs. Only positive ids
 * are taken. The kernel prints 0 for a process in another pid namespace, and
 * kill(2) would take 0 for our own process group.
 */
int pidlist_parse(struct pidlist *list, const char *content);

/* Sort the list and drop duplicates. Also drop the id "without", unless 0. */
void pidlist_sort(struct pidlist *list, pid_t without);

/* Drop the ids that are in others, which must be sorted. */
void pidlist_subtract(struct pidlist *list, const struct pidlist *others);

/* Whether the list, which must be sorted, has this id. */
bool pidlist_has(const struct pidlist *list, pid_t pid);

#endif
