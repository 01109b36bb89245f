/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding the JSON objects in what pdsh, clush, grep, syslog, journalctl and jq
 * print, in a fixed amount of memory.
 *
 * Any text may stand before the first object of a line, such as "node1: ". That
 * text is the line's prefix. An object must end on the line where it begins,
 * unless its opening brace is the last thing on that line, as jq prints it.
 * Each further line must then repeat the prefix, and be indented or begin with
 * the closing brace. These rules keep an object that is cut short from
 * swallowing the next one.
 */
#ifndef CGROUP2X_CLI_LOG_SCANNER_H
#define CGROUP2X_CLI_LOG_SCANNER_H

#include "common/util/base.h"

/* More than twice the longest record that the plugins can write. */
#define OBJECT_BYTES_MAX ((size_t)65536)
#define PREFIX_SIZE 1024
#define INPUT_BUFFER_SIZE 65536

/* A file or a pipe, buffered so that the scanner can look ahead. */
struct input {
	int fd;
	/* The negative errno of a failed read, which also ends the input. */
	int error;
	bool ended;
	/* How many newlines have been taken. */
	uint64_t newlines;
	/* The bytes of buffer from start to end have yet to be taken. */
	size_t start;
	size_t end;
	unsigned char buffer[INPUT_BUFFER_SIZE];
};

enum scanned {
	SCANNED_END,
	SCANNED_OBJECT, /* its braces match; it may yet be bad JSON */
	SCANNED_DAMAGED,
	SCANNED_OVERLONG,
	/* A line with no object, unless it is blank or a tool's decoration. */
	SCANNED_TEXT,
};

/* Start from zeroes, and set input.fd. */
struct scanner {
	struct input input;
	/* The line on which the latest find began, counted from 1. */
	uint64_t line;
	/* After SCANNED_OBJECT, the object's text. It has no NUL at its end. */
	size_t length;
	char object[OBJECT_BYTES_MAX];
	/* The rest is private. at_object says that an object comes next. */
	bool at_object;
	enum {
		BANNER_NONE,
		BANNER_OPEN, /* after a banner's first line of dashes */
		BANNER_NAMED /* after its line of names */
	} banner;
	char prefix[PREFIX_SIZE];
};

/* Read on to the next object, or to the next text that has to be skipped. */
enum scanned scanner_next(struct scanner *scanner);

/* Whether this text comes next. Nothing is taken from the input. */
bool input_has(struct input *input, const char *text);

#endif
