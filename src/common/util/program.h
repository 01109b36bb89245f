/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starting a program, and waiting for it. */
#ifndef CGROUP2X_UTIL_PROGRAM_H
#define CGROUP2X_UTIL_PROGRAM_H

#include "common/util/base.h"

/*
 * Returns its pid, which is also that of its process group. It has no
 * arguments, and no signal blocked or ignored. A negative descriptor stands for
 * /dev/null. This blocks if the program lies on a file system that hangs.
 */
pid_t program_start(char *path, char *const environment[], int input_fd,
		    int output_fd);

/* waitpid(2), until until_ms at most: 0, -ETIMEDOUT or -ECHILD. */
int program_wait(pid_t pid, int *status, int64_t until_ms);

#endif
