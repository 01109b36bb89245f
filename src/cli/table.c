/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A table whose columns are as wide as their contents. */
#include "cli/table.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "cli/output.h"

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
	table->cells = must_grow(table->cells, table->count, sizeof(char *));
	table->cells[table->count++] = must(strdup(*clean ? clean : "-"));
}

void table_add_count(struct table *table, uint64_t count)
{
	table_add(table, "%" PRIu64, count);
}

/* On a terminal. Without a UTF-8 locale, a byte counts as one. */
static int width_of(const char *cell)
{
	wchar_t wide[TEXT_SIZE];
	size_t length = mbstowcs(wide, cell, COUNT_OF(wide));
	int width = length == (size_t)-1 ? -1 : wcswidth(wide, length);

	return width < 0 ? (int)strlen(cell) : width;
}

static void print_cells(const struct table *table)
{
	size_t columns = strlen(table->layout);
	int widths[TABLE_COLUMNS_MAX] = { 0 };

	for (size_t i = 0; i < table->count; i++) {
		int width = width_of(table->cells[i]);

		widths[i % columns] = MAX(widths[i % columns], width);
	}
	for (size_t i = 0; i < table->count; i++) {
		size_t column = i % columns;
		int gap = widths[column] - width_of(table->cells[i]);
		bool right = table->layout[column] == 'r';

		printf("%*s%s", right ? gap : 0, "", table->cells[i]);
		if (column + 1 == columns)
			putchar('\n');
		else
			printf("%*s", (right ? 0 : gap) + 2, "");
	}
}

void table_finish(struct table *table)
{
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	locale_t before = uselocale(utf8);

	print_cells(table);
	uselocale(before);
	if (utf8)
		freelocale(utf8);
	for (size_t i = 0; i < table->count; i++)
		free(table->cells[i]);
	free(table->cells);
	*table = (struct table){ 0 };
}
