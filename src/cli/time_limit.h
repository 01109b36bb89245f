/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running a command so that it returns, whatever state the node is in. */
#ifndef CGROUP2X_CLI_TIME_LIMIT_H
#define CGROUP2X_CLI_TIME_LIMIT_H

#include "cli/commands.h"

/*
 * Run the command in a child, and pass on what it printed: to the file of
 * --output, if there is one. Call this before any thread is started.
 */
enum outcome time_limit_run(command_t *command, const struct options *options);

#endif
