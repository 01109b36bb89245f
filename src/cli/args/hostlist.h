/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists of nodes in Slurm's notation, such as n[01-40,50],gpu1. */
#ifndef CGROUP2X_CLI_ARGS_HOSTLIST_H
#define CGROUP2X_CLI_ARGS_HOSTLIST_H

#include "common/util/json.h"

/* Slurm's library has these too, but records are also read where it is not. */
bool hostlist_is_valid(const char *list);
bool hostlist_has(const char *list, const char *node);

/* Of the keys of an object, which serves as a set. The caller frees it. */
char *hostlist_format(struct json_object *nodes);

/* Leaves out what is no plain name. */
void hostlist_add(struct json_object *nodes, const char *node);

#endif
