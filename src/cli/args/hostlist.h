/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Lists of nodes in Slurm's notation, such as n[01-40,50],gpu1. Slurm's library
 * has such functions too, but records are also read on machines without Slurm.
 */
#ifndef CGROUP2X_CLI_ARGS_HOSTLIST_H
#define CGROUP2X_CLI_ARGS_HOSTLIST_H

#include "common/util/json.h"

/*
 * Whether a list is well made. It may be empty or have empty items, as "a,,b"
 * has. An item may have up to four pairs of brackets.
 */
bool hostlist_is_valid(const char *list);

/* Whether the list names this node. The list must be valid. */
bool hostlist_has(const char *list, const char *node);

/*
 * Write a set of nodes as a list, which the caller frees. A set of nodes is a
 * JSON object whose keys are their names.
 */
char *hostlist_format(struct json_object *nodes);

/*
 * Add a node to a set, unless its name is empty, is "ALL" in any case, or has a
 * character other than letters, digits and "._-". The name may come from a
 * forged record, and the list may be pasted into a shell as an argument of
 * scontrol.
 */
void hostlist_add(struct json_object *nodes, const char *node);

#endif
