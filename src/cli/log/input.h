/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading a file or a pipe byte by byte, with a look ahead. */
#ifndef CGROUP2X_CLI_LOG_INPUT_H
#define CGROUP2X_CLI_LOG_INPUT_H

#include "common/util/base.h"

#define INPUT_END (-1)
#define INPUT_BUFFER_SIZE 65536

/* Start from zeroes and fd. An error ends the input. */
struct input {
	int fd;
	int error;
	bool ended;
	uint64_t newlines; /* that have been taken */
	size_t start;
	size_t end;
	unsigned char buffer[INPUT_BUFFER_SIZE];
};

/* A byte that is still to come, or INPUT_END. The offset must fit the buffer.
 */
int input_peek(struct input *input, size_t offset);

/* The next byte, or INPUT_END. */
int input_take(struct input *input);

/* Whether this text comes next. input_skip() takes it if so. */
bool input_has(struct input *input, const char *text);
bool input_skip(struct input *input, const char *text);

#endif
