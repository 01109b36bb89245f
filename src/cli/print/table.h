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

/*
 * Begin a table. layout has a letter for each column, up to TABLE_COLUMNS_MAX,
 * and must outlive the table. headings has a word for each, as in
 * table_start(t, "lr", "USER JOBS").
 */
void table_start(struct table *table, const char *layout, const char *headings);

/*
 * Fill the next cell, going row by row. The text is scrubbed, and cut to fit
 * TEXT_SIZE. An empty string is shown as "-", and a single space leaves the
 * cell blank.
 */
void table_add(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
void table_add_count(struct table *table, uint64_t count);

/* Colour the cell that was filled last. */
void table_colour(struct table *table, enum colour colour);

/* Print the table, and free it. A last row that is not full is left out. */
void table_finish(struct table *table);

#endif
