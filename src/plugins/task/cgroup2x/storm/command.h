/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What makes two attempts the same command: their command line, environment,
 * working directory and standard input. The first two may hold secrets, so only
 * a hash is kept.
 */
#ifndef CGROUP2X_TASK_STORM_COMMAND_H
#define CGROUP2X_TASK_STORM_COMMAND_H

#include "common/util/base.h"

struct command {
	uint64_t hash;
	/* The inodes of the pipes on its stdin and its stdout, or 0. */
	uint64_t input_pipe;
	uint64_t output_pipe;
};

/*
 * Read a process's command. Returns 0 or a negative errno. This fails in the
 * midst of an exec and after the exit, and it can block.
 */
int command_read(pid_t pid, struct command *command);

/*
 * A hash of the process's name and of the path of its program, or 0 once it is
 * exiting. An exec changes this hash, unless the name and the program stay the
 * same. Unlike command_read(), this does not touch the process's memory, so it
 * is safe to call at any time.
 */
uint64_t command_program(pid_t pid);

#endif
