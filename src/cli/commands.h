/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands. Each prints its answer, and complains of any trouble. */
#ifndef CGROUP2X_CLI_COMMANDS_H
#define CGROUP2X_CLI_COMMANDS_H

#include "cli/node/checks.h"
#include "cli/options.h"
#include "cli/output.h"

typedef enum outcome command_t(const struct options *options);

enum outcome check_run(const struct options *options);
enum outcome selftest_run(const struct options *options);
enum outcome status_run(const struct options *options);
enum outcome why_run(const struct options *options);
enum outcome report_run(const struct options *options);
enum outcome drains_run(const struct options *options);
enum outcome metrics_run(const struct options *options);

/* Every check of check_run(), which the metrics count too. */
void check_node(const struct node *node, struct findings *findings);

#endif
