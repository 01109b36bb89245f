/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Fitting text to a terminal. In a pipe or a file, nothing is wrapped or
 * coloured, so that each line can be searched for whole.
 */
#ifndef CGROUP2X_CLI_PRINT_TERMINAL_H
#define CGROUP2X_CLI_PRINT_TERMINAL_H

enum colour {
	COLOUR_NONE,
	COLOUR_ERROR,
	COLOUR_WARNING,
};

/* Call before stdout is redirected. */
void terminal_detect(void);

/* INT_MAX if stdout is no terminal. */
int terminal_columns(void);

/* The columns that text takes. */
int terminal_width(const char *text);

/*
 * Print text, which has been scrubbed, from that column on. It wraps between
 * words, to the indent. No newline is added at its end.
 */
void terminal_print(const char *text, enum colour colour, int column,
		    int indent);

#endif
