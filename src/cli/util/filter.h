/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running another program, such as sinfo, sort or gzip, to read its output. */
#ifndef CGROUP2X_CLI_UTIL_FILTER_H
#define CGROUP2X_CLI_UTIL_FILTER_H

#include <stdio.h>

#include "common/util/base.h"

struct filter {
	pid_t pid;
	int output_fd;
};

/*
 * Start a program, whose stdout can then be read from output_fd. argv[0] is
 * looked for in PATH. Its stdin is input_fd, or /dev/null if that is negative.
 * Its stderr is discarded. Returns 0 or a negative errno.
 */
int filter_start(struct filter *filter, const char *const argv[], int input_fd);

/*
 * Close output_fd, unless the caller has made it negative, and wait for the
 * program. Returns whether it exited with 0.
 */
bool filter_finish(struct filter *filter);

/*
 * Run a program to its end. There is no time limit. Returns its output up to
 * any NUL, which the caller frees, or NULL if the program could not be started
 * or has failed.
 */
char *filter_output(const char *const argv[]);

#endif
