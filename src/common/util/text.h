/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Building lines of text, and making users' text safe to put in one. */
#ifndef CGROUP2X_UTIL_TEXT_H
#define CGROUP2X_UTIL_TEXT_H

#include <stdarg.h>

#include "common/util/base.h"

#define TEXT_SIZE 1024

/* A line under construction. What does not fit is cut off. Start from {0}. */
struct text {
	size_t length;
	char str[TEXT_SIZE];
};

/*
 * A short string returned by value, for use as a printf argument. What does not
 * fit is cut off.
 */
struct word {
	char str[40];
};

/* Append to text, as printf() would format it. */
void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vadd(struct text *text, const char *format, va_list args)
	PRINTF_LIKE(2, 0);

/* Copy a string, cutting it to fit. */
void text_copy(char *to, size_t size, const char *from);

/*
 * Copy length bytes that a user chose, and make them safe to show. Printable
 * ASCII and harmless UTF-8 stay as they are. Every other byte becomes \xNN, and
 * so do the backslash, both quotes and '|'. The result therefore cannot end a
 * line or a field, or control a terminal. If it does not fit, it is cut between
 * two characters.
 */
void text_clean(char *to, size_t size, const char *from, size_t length);

/* Whether text starts with prefix. text may be NULL. */
bool text_starts(const char *text, const char *prefix);

/*
 * The text after prefix, or NULL if it does not start with that. text may be
 * NULL, so that calls can be chained and checked once at the end.
 */
const char *text_after(const char *text, const char *prefix);

/* The last occurrence of needle, or NULL. */
const char *text_last(const char *text, const char *needle);

/*
 * Parse the number at the start of text, with no sign or space before it.
 * Returns where it ends. Returns NULL, and leaves value unchanged, if there is
 * no number, if it overflows, or if text is NULL.
 */
const char *text_number(const char *text, int base, uint64_t *value);

/* Likewise for a process id, which must be positive. */
const char *text_pid(const char *text, pid_t *pid);

/* Values as words for a message. Use the result's str as a printf argument. */
struct word size_word(uint64_t bytes); /* "4.0 GiB" */
struct word span_word(int64_t span_ms); /* "1.5 s" */

/* "1 process" or "2 processes". */
struct word count_word(uint64_t count, const char *one, const char *many);
struct word error_word(int rc); /* strerror() of a negative errno */

/* A time since the epoch, in local time as Slurm prints it. */
struct word local_time_word(int64_t time_ms);

/* A time since the epoch, in UTC as an event record has it. */
struct word utc_time_word(int64_t time_ms);

/* A callback that is given each line of a description, without a newline. */
typedef void line_visitor_t(const char *line, void *data);

#endif
