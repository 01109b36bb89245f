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

void pidlist_clear(struct pidlist *list);
int pidlist_add(struct pidlist *list, pid_t pid);

/*
 * Add the ids in a cgroup.procs or the like. The kernel prints 0 for a process
 * of another pid namespace, which kill(2) would take for our own group, so
 * only positive ids are taken.
 */
int pidlist_parse(struct pidlist *list, const char *content);

/* Sort, and drop repeats and every mention of one id. */
void pidlist_sort(struct pidlist *list, pid_t without);

/* Drop the ids that are in others, which must be sorted. */
void pidlist_subtract(struct pidlist *list, const struct pidlist *others);

/* The list must be sorted. */
bool pidlist_has(const struct pidlist *list, pid_t pid);

#endif
