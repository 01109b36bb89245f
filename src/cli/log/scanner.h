/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding the JSON objects in what pdsh, clush, grep, syslog, journalctl and jq
 * print, in a fixed amount of memory.
 *
 * Any text may stand before the first object of a line: that is its prefix. An
 * object ends on its line, unless its brace ends that line. Its further lines
 * must then repeat the prefix, and be indented. So an object that is cut short
 * does not swallow the next.
 */
#ifndef CGROUP2X_CLI_LOG_SCANNER_H
#define CGROUP2X_CLI_LOG_SCANNER_H

#include "common/util/base.h"

/* More than twice the longest record that the plugins can write. */
#define OBJECT_BYTES_MAX ((size_t)65536)
#define PREFIX_SIZE 1024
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

enum scanned {
	SCANNED_END,
	SCANNED_OBJECT, /* its braces match; it may yet be bad JSON */
	SCANNED_DAMAGED,
	SCANNED_OVERLONG,
	SCANNED_TEXT, /* a line that is no object, banner or blank */
};

/* Start from zeroes and input.fd. */
struct scanner {
	struct input input;
	uint64_t line; /* where the last find began, from 1 */
	size_t length;
	char object[OBJECT_BYTES_MAX]; /* not terminated */
	/* Private. */
	bool at_object;
	enum {
		BANNER_NONE,
		BANNER_OPEN,
		BANNER_NAMED
	} banner;
	char prefix[PREFIX_SIZE];
};

enum scanned scanner_next(struct scanner *scanner);

bool input_has(struct input *input, const char *text);

#endif
