/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The commands of cgroup2x. Each is in the file of its name, and main.c chooses
 * among them.
 *
 * Their helpers are in these folders, each of which uses only later ones:
 *
 * summary/ adds up records for "report" and "metrics".
 * drain/ works out from records when nodes drained, and why.
 * log/ reads event records.
 * checks/ judges the node for "check" and "metrics".
 * node/ reads the node's configuration, daemons and steps.
 * args/ reads the command line, and Slurm's notations for its values.
 * print/ prints text, tables and JSON.
 * util/ has the exit status, allocation and the running of other programs.
 */
#ifndef CGROUP2X_CLI_COMMANDS_H
#define CGROUP2X_CLI_COMMANDS_H

#include "cli/args/options.h"
#include "cli/util/outcome.h"

/*
 * Each of these prints its answer on stdout and any trouble on stderr, and
 * returns the exit status. selftest_run() replaces the process with a script,
 * so it returns only if that cannot be started.
 */
enum outcome check_run(const struct options *options);
enum outcome selftest_run(const struct options *options);
enum outcome status_run(const struct options *options);
enum outcome why_run(const struct options *options);
enum outcome report_run(const struct options *options);
enum outcome drains_run(const struct options *options);
enum outcome metrics_run(const struct options *options);

/* Print a command's --help, or the overview if command is NULL or unknown. */
void help_print(const char *command);

#endif
