/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A table whose columns are as wide as their contents. */
#include "cli/print/table.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "cli/print/output.h"
#include "cli/util/must.h"

#define GAP 2

/*
 * A last column of text wraps in the room that the other columns leave. If it
 * does not fit, and that room is narrower than this, each of its cells goes
 * below its row instead, indented by APART_INDENT.
 */
#define WRAP_ROOM_MIN 40
#define APART_INDENT 4

struct cell {
	char *text;
	enum colour colour;
};

void table_start(struct table *table, const char *layout, const char *headings)
{
	*table = (struct table){ .layout = layout };
	while (*headings) {
		size_t length = strcspn(headings, " ");

		table_add(table, "%.*s", (int)length, headings);
		headings += length + strspn(headings + length, " ");
	}
}

void table_add(struct table *table, const char *format, ...)
{
	struct text text = { 0 };
	char clean[TEXT_SIZE];
	va_list args;

	va_start(args, format);
	text_vadd(&text, format, args);
	va_end(args);
	scrub(clean, sizeof(clean), text.str, text.length);
	table->cells =
		must_grow(table->cells, table->count, sizeof(struct cell));
	table->cells[table->count++] =
		(struct cell){ .text = must(strdup(*clean ? clean : "-")) };
}

void table_add_count(struct table *table, uint64_t count)
{
	table_add(table, "%" PRIu64, count);
}

void table_colour(struct table *table, enum colour colour)
{
	table->cells[table->count - 1].colour = colour;
}

static void print_row(const char *layout, const struct cell *cell,
		      const int *width, bool last_is_apart)
{
	int column = 0; /* where the cursor is */
	int start = 0; /* where the cell's column starts */

	for (; *layout; layout++, cell++, start += *width++ + GAP) {
		const bool is_last = !layout[1];
		int from = start;

		if (!strcmp(cell->text, " "))
			continue;
		if (*layout == 'r')
			from += *width - terminal_width(cell->text);
		if (is_last && last_is_apart) {
			printf("%s", column ? "\n" : "");
			column = 0;
			from = APART_INDENT;
		}
		printf("%*s", from - column, "");
		/*
		 * Only the last column wraps. From INT_MIN, no text reaches the
		 * edge.
		 */
		terminal_print(cell->text, cell->colour,
			       is_last ? from : INT_MIN,
			       from + (int)strspn(cell->text, " "));
		column = from + terminal_width(cell->text);
	}
	putchar('\n');
}

void table_finish(struct table *table)
{
	const size_t columns = strlen(table->layout);
	int widths[TABLE_COLUMNS_MAX] = { 0 };
	int room = terminal_columns();
	bool last_is_apart;

	for (size_t i = 0; i < table->count; i++)
		widths[i % columns] = MAX(widths[i % columns],
					  terminal_width(table->cells[i].text));
	for (size_t i = 0; i + 1 < columns; i++)
		room -= widths[i] + GAP;
	last_is_apart = table->layout[columns - 1] == 'l' &&
			room < MIN(widths[columns - 1], WRAP_ROOM_MIN);
	for (size_t i = 0; i + columns <= table->count; i += columns)
		print_row(table->layout, &table->cells[i], widths,
			  last_is_apart);
	for (size_t i = 0; i < table->count; i++)
		free(table->cells[i].text);
	free(table->cells);
	*table = (struct table){ 0 };
}
