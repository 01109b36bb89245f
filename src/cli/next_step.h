/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an administrator can do about a stuck thread. */
#ifndef CGROUP2X_CLI_NEXT_STEP_H
#define CGROUP2X_CLI_NEXT_STEP_H

#include "common/util/json.h"

/*
 * Print that for a group of threads in fresh evidence. Old evidence will not
 * do, since another mount may have taken over a FUSE connection's number.
 */
void next_step_print(struct json_object *group);

#endif
