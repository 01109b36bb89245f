/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fitting text to a terminal. */
#include "cli/print/terminal.h"

#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <wchar.h>

#include "common/util/text.h"

static struct {
	int columns;
	bool has_colour;
} terminal = { .columns = INT_MAX };

void terminal_detect(void)
{
	const char *no_colour = getenv("NO_COLOR");
	const char *type = getenv("TERM");
	struct winsize size = { 0 };

	setlocale(LC_CTYPE, "C.UTF-8");
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0)
		return;
	terminal.columns = size.ws_col ? size.ws_col : 80;
	terminal.has_colour =
		!(no_colour && *no_colour) && type && strcmp(type, "dumb") != 0;
}

int terminal_columns(void)
{
	return terminal.columns;
}

/* Without a UTF-8 locale, a byte counts as one column. */
static int width_of(const char *text, size_t length)
{
	wchar_t wide[TEXT_SIZE];
	size_t count = mbsnrtowcs(wide, &text, length, COUNT_OF(wide),
				  &(mbstate_t){ 0 });
	int width = count == (size_t)-1 ? -1 : wcswidth(wide, count);

	return width < 0 ? (int)length : width;
}

int terminal_width(const char *text)
{
	return width_of(text, strlen(text));
}

void terminal_print(const char *text, enum colour colour, int column,
		    int indent)
{
	const bool is_coloured = colour && terminal.has_colour;

	if (is_coloured)
		fputs(colour == COLOUR_ERROR ? "\033[1;31m" : "\033[33m",
		      stdout);
	for (bool is_first = true; *text; is_first = false) {
		size_t gap = strspn(text, " ");
		size_t word = strcspn(text + gap, " ");

		column += width_of(text, gap + word);
		if (column > terminal.columns && !is_first) {
			printf("\n%*s", indent, "");
			text += gap;
			gap = 0;
			column = indent + width_of(text, word);
		}
		fwrite(text, 1, gap + word, stdout);
		text += gap + word;
	}
	if (is_coloured)
		fputs("\033[m", stdout);
}
