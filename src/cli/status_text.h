/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The answer of "cgroup2x status", as text. */
#ifndef CGROUP2X_CLI_STATUS_TEXT_H
#define CGROUP2X_CLI_STATUS_TEXT_H

#include "common/util/json.h"

void status_print(struct json_object *answer);
void status_print_verbosely(struct json_object *answer);

#endif
