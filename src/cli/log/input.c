/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading a file or a pipe byte by byte. */
#include "cli/log/input.h"

#include <string.h>

static void refill(struct input *input)
{
	ssize_t got;

	input->end -= input->start;
	memmove(input->buffer, input->buffer + input->start, input->end);
	input->start = 0;
	got = TEMP_FAILURE_RETRY(read(input->fd, input->buffer + input->end,
				      sizeof(input->buffer) - input->end));
	if (got < 0)
		input->error = last_error();
	else
		input->end += (size_t)got;
	input->ended = got <= 0;
}

int input_peek(struct input *input, size_t offset)
{
	while (input->start + offset >= input->end) {
		if (input->ended)
			return INPUT_END;
		refill(input);
	}
	return input->buffer[input->start + offset];
}

int input_take(struct input *input)
{
	int byte = input_peek(input, 0);

	input->start += byte != INPUT_END;
	input->newlines += byte == '\n';
	return byte;
}

bool input_has(struct input *input, const char *text)
{
	for (size_t i = 0; text[i]; i++)
		if (input_peek(input, i) != (unsigned char)text[i])
			return false;
	return true;
}

bool input_skip(struct input *input, const char *text)
{
	if (!input_has(input, text))
		return false;
	for (; *text; text++)
		input_take(input);
	return true;
}
