/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding the JSON objects in gathered text. */
#include "cli/log/scanner.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "common/util/text.h"

#define INPUT_END (-1)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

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

/*
 * The byte that is offset bytes ahead, or INPUT_END. offset must be less than
 * INPUT_BUFFER_SIZE.
 */
static int input_peek(struct input *input, size_t offset)
{
	while (input->start + offset >= input->end) {
		if (input->ended)
			return INPUT_END;
		refill(input);
	}
	return input->buffer[input->start + offset];
}

static int input_take(struct input *input)
{
	int byte = input_peek(input, 0);

	if (byte != INPUT_END)
		input->start++;
	if (byte == '\n')
		input->newlines++;
	return byte;
}

bool input_has(struct input *input, const char *text)
{
	for (size_t i = 0; text[i]; i++)
		if (input_peek(input, i) != (unsigned char)text[i])
			return false;
	return true;
}

/* Take this text if it comes next. Returns whether it did. */
static bool input_skip(struct input *input, const char *text)
{
	if (!input_has(input, text))
		return false;
	for (; *text; text++)
		input_take(input);
	return true;
}

static bool is_one_of(int byte, const char *set)
{
	return byte > 0 && strchr(set, byte);
}

static bool ends_line(int byte)
{
	return byte == '\n' || byte == INPUT_END;
}

/*
 * An object's brace is followed by a quote or a blank. Any other brace belongs
 * to the prefix, as in the file name "logs/{a}".
 */
static bool opens_object(struct input *input)
{
	return input_peek(input, 0) == '{' &&
	       is_one_of(input_peek(input, 1), "\" \t\r\n");
}

/*
 * Take the text up to the line's first object into prefix, and set at_object. A
 * line without an object is taken whole.
 */
static void take_prefix(struct scanner *scanner)
{
	struct input *input = &scanner->input;
	size_t length = 0;

	input_skip(input, BYTE_ORDER_MARK);
	while (!(scanner->at_object = opens_object(input))) {
		int byte = input_take(input);

		if (ends_line(byte))
			break;
		if (length + 1 < sizeof(scanner->prefix))
			scanner->prefix[length++] = (char)(byte ? byte : '?');
	}
	scanner->prefix[length] = '\0';
}

/*
 * Whether the line is blank, is only dashes, or is within a banner. clush -b
 * and dshbak print a banner of three lines: dashes, the nodes' names, and
 * dashes. This moves scanner->banner on, so call it once for each line.
 */
static bool is_banner(struct scanner *scanner, const char *line)
{
	if (text_starts(line, "---") && !line[strspn(line, "-")])
		scanner->banner = scanner->banner == BANNER_NAMED ?
					  BANNER_NONE :
					  BANNER_OPEN;
	else if (scanner->banner == BANNER_OPEN)
		scanner->banner = BANNER_NAMED;
	else
		scanner->banner = BANNER_NONE;
	return scanner->banner != BANNER_NONE || !line[strspn(line, "-")];
}

/* Whether the line in prefix is one that a tool puts around records. */
static bool is_decoration(struct scanner *scanner)
{
	char *line = scanner->prefix;
	size_t length = strlen(line);
	const char *label_end;

	while (length && isspace((unsigned char)line[length - 1]))
		line[--length] = '\0';
	if (is_banner(scanner, line))
		return true;
	label_end = text_last(line, ": ");
	if (label_end)
		line += label_end - line + 2;
	/*
	 * jq's brackets, journalctl's "-- Boot --" and tail's "==> FILE <==".
	 */
	return !line[strspn(line, "[] \t")] || !fnmatch("-- * --", line, 0) ||
	       !fnmatch("==> * <==", line, 0);
}

/*
 * Take the prefix of a further line of an object. Returns false, and takes
 * nothing, if the line does not continue the object.
 */
static bool take_margin(struct scanner *scanner)
{
	struct input *input = &scanner->input;

	return is_one_of(input_peek(input, strlen(scanner->prefix)), " \t}") &&
	       input_skip(input, scanner->prefix);
}

/*
 * Take an object up to its closing brace. Returns false if it is cut short, and
 * then leaves the next line unread.
 */
static bool take_object(struct scanner *scanner)
{
	struct input *input = &scanner->input;
	bool is_multiline =
		input_has(input, "{\n") || input_has(input, "{\r\n");
	bool is_escaped = false;
	bool is_quoted = false;
	size_t depth = 0;

	scanner->length = 0;
	do {
		int byte = input_take(input);

		if (ends_line(byte)) {
			if (!is_multiline)
				return false;
			if (!take_margin(scanner))
				return false;
		}
		if (scanner->length < OBJECT_BYTES_MAX)
			scanner->object[scanner->length] = (char)byte;
		scanner->length++;
		if (is_escaped)
			is_escaped = false;
		else if (byte == '"')
			is_quoted = !is_quoted;
		else if (is_quoted)
			is_escaped = byte == '\\';
		else if (byte == '{')
			depth++;
		else if (byte == '}')
			depth--;
	} while (depth);
	return true;
}

/*
 * Go on from an object's end to the next object or line. Returns false if
 * anything but blanks, commas and square brackets is in between.
 */
static bool take_separator(struct scanner *scanner)
{
	struct input *input = &scanner->input;
	bool is_clean = true;

	while (is_one_of(input_peek(input, 0), ",[] \t\r"))
		input_take(input);
	scanner->at_object = input_peek(input, 0) == '{';
	while (!scanner->at_object && !ends_line(input_take(input)))
		is_clean = false;
	return is_clean;
}

enum scanned scanner_next(struct scanner *scanner)
{
	scanner->line = scanner->input.newlines + 1;
	while (!scanner->at_object) {
		if (input_peek(&scanner->input, 0) == INPUT_END)
			return SCANNED_END;
		scanner->line = scanner->input.newlines + 1;
		take_prefix(scanner);
		if (!scanner->at_object && !is_decoration(scanner))
			return SCANNED_TEXT;
	}
	scanner->at_object = false;
	scanner->banner = BANNER_NONE;
	if (!take_object(scanner) || !take_separator(scanner))
		return SCANNED_DAMAGED;
	return scanner->length > OBJECT_BYTES_MAX ? SCANNED_OVERLONG :
						    SCANNED_OBJECT;
}
