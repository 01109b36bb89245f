/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A table whose columns are as wide as their contents. */
#ifndef CGROUP2X_CLI_PRINT_TABLE_H
#define CGROUP2X_CLI_PRINT_TABLE_H

#include "cli/print/terminal.h"
#include "common/util/base.h"

#define TABLE_COLUMNS_MAX 12

struct table {
	const char *layout; /* a letter a column: aligned 'l'eft or 'r'ight */
	struct cell *cells;
	size_t count;
};

/* The headings are separated by spaces. */
void table_start(struct table *table, const char *layout, const char *headings);

/*
 * Fill the next cell, row by row. It is scrubbed. "" is shown as "-", and " "
 * as nothing.
 */
void table_add(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
void table_add_count(struct table *table, uint64_t count);

/* Of the cell that was filled last. */
void table_colour(struct table *table, enum colour colour);

/* Print the table, and free it. */
void table_finish(struct table *table);

#endif
