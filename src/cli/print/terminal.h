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

/*
 * Find out whether stdout is a terminal. Call it before stdout is redirected.
 */
void terminal_detect(void);

/* The width of the terminal, or INT_MAX if stdout is no terminal. */
int terminal_columns(void);

/* How many columns this text takes up. */
int terminal_width(const char *text);

/*
 * Print text that has been scrubbed. column is where the cursor stands. A line
 * that is too long is broken between words, and goes on after indent spaces. No
 * newline is added at the end.
 */
void terminal_print(const char *text, enum colour colour, int column,
		    int indent);

#endif
