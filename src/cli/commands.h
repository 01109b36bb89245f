/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands. Each prints its answer, and complains of any trouble. */
#ifndef CGROUP2X_CLI_COMMANDS_H
#define CGROUP2X_CLI_COMMANDS_H

#include "cli/args/options.h"
#include "cli/util/outcome.h"

enum outcome check_run(const struct options *options);
enum outcome selftest_run(const struct options *options);
enum outcome status_run(const struct options *options);
enum outcome why_run(const struct options *options);
enum outcome report_run(const struct options *options);
enum outcome drains_run(const struct options *options);
enum outcome metrics_run(const struct options *options);

/* Of that command. */
void help_print(const char *command);

#endif
