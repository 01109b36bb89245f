/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starting a program, and waiting for it. */
#ifndef CGROUP2X_UTIL_PROGRAM_H
#define CGROUP2X_UTIL_PROGRAM_H

#include "common/util/base.h"

/*
 * Start a program in a new process group, and return its pid or a negative
 * errno. It gets no arguments, and has no signal blocked or ignored. input_fd
 * becomes its stdin, and output_fd its stdout and stderr. A negative descriptor
 * stands for /dev/null.
 *
 * This blocks if the program is on a file system that hangs.
 */
pid_t program_start(char *path, char *const environment[], int input_fd,
		    int output_fd);

/*
 * Reap the program, waiting until the time until_ms at most. Returns 0 and sets
 * status as waitpid(2) does, or returns -ETIMEDOUT or -ECHILD.
 */
int program_wait(pid_t pid, int *status, int64_t until_ms);

#endif
