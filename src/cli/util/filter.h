/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Other programs, whose output the command reads. */
#ifndef CGROUP2X_CLI_UTIL_FILTER_H
#define CGROUP2X_CLI_UTIL_FILTER_H

#include <stdio.h>

#include "common/util/base.h"

struct filter {
	pid_t pid;
	int output_fd;
};

/* argv[0] is looked for in PATH. With a negative input_fd, it has no input. */
int filter_start(struct filter *filter, const char *const argv[], int input_fd);

/* Closes output_fd unless that is negative. Returns whether it has succeeded.
 */
bool filter_finish(struct filter *filter);

/* All of a program's output, which the caller frees, or NULL if it fails. */
char *filter_output(const char *const argv[]);

#endif
