/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A table whose columns are as wide as their contents. */
#ifndef CGROUP2X_CLI_TABLE_H
#define CGROUP2X_CLI_TABLE_H

#include "common/util/base.h"

#define TABLE_COLUMNS_MAX 12

struct table {
	const char *layout; /* a letter a column: aligned 'l'eft or 'r'ight */
	char **cells;
	size_t count;
};

/* The headings are separated by spaces. */
void table_start(struct table *table, const char *layout, const char *headings);

/* Fill the next cell, row by row. It is scrubbed, and "" is shown as "-". */
void table_add(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
void table_add_count(struct table *table, uint64_t count);

/* Print the table, and free it. */
void table_finish(struct table *table);

#endif
