/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's syntax for configuration files. */
#include "common/settings/conf_file.h"

#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <strings.h>

#include "common/util/file.h"

#define INCLUDE_DEPTH_MAX 8

/* Replace content with its UTF-8 form. Editors on Windows may save UTF-16. */
static int from_utf16(char **content, size_t *length)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t space = 2 * *length;
	char *from = *content;
	char *text;
	char *to;
	int rc = 0;

	if ((intptr_t)converter == -1)
		return -EILSEQ;
	text = to = calloc(space + 1, 1);
	if (!text)
		rc = -ENOMEM;
	else if (iconv(converter, &from, length, &to, &space) == (size_t)-1)
		rc = -EILSEQ;
	else
		*length = (size_t)(to - text);
	iconv_close(converter);
	free(*content);
	*content = text;
	return rc;
}

/*
 * Read a whole file. Returns -EILSEQ if it is not text. The caller frees
 * content, even on failure.
 */
static int read_text(const struct conf_reader *reader, const char *path,
		     char **content)
{
	scoped_close int fd =
		file_open(AT_FDCWD, path, O_RDONLY | reader->open_flags);
	size_t length = 0;
	ssize_t got = 1;
	int rc = 0;

	if (fd < 0)
		return fd;
	*content = calloc(reader->bytes_max + 1, 1);
	if (!*content)
		return -ENOMEM;
	while (got > 0 && length < reader->bytes_max) {
		got = read(fd, *content + length, reader->bytes_max - length);
		length += (size_t)MAX(got, 0);
	}
	if (got)
		return got < 0 ? last_error() : -EFBIG;
	if (text_starts(*content, "\xff\xfe") ||
	    text_starts(*content, "\xfe\xff"))
		rc = from_utf16(content, &length);
	return rc == 0 && strlen(*content) != length ? -EILSEQ : rc;
}

/*
 * Whether the backslash at "from" continues the line from start to end. It does
 * if only blanks follow it. If a comment follows, it does so only if it stands
 * apart from the value:
 *
 *   Key=a \ # comment    continues
 *   Key=a\ # comment     does not, and the value is a\ with its backslash
 *
 * Release 0.1.0 read the second form that way, and a site's file must keep its
 * meaning.
 */
static bool continues(const char *start, const char *from, const char *end)
{
	const char *next = from + 1 + strspn(from + 1, CONF_BLANKS);

	if (next == end)
		return true;
	if (*next != '#')
		return false;
	return from == start || strchr(CONF_BLANKS, from[-1]);
}

/*
 * Cut the next logical line out of the text, in place. The line loses its
 * comment, and is joined to the next if it ends with a backslash. \# and \\
 * stand for # and \ themselves. *cursor moves past the line, and is NULL at the
 * end of the text. *lines counts the physical lines.
 */
static char *next_line(char **cursor, unsigned int *lines)
{
	char *line = *cursor;
	char *from = line;
	char *to = line;
	char *joint; /* where the next physical line is to go, or NULL */

	do {
		const char *end = from + strcspn(from, "\r\n");
		const char *start = from;

		joint = NULL;
		/* Skip a UTF-8 byte-order mark. */
		if (text_starts(from, "\xef\xbb\xbf"))
			from += 3;
		for (; from < end && *from != '#'; from++) {
			if (*from == '\\' && from + 1 < end &&
			    strchr("#\\", from[1]))
				from++;
			else if (*from == '\\' && continues(start, from, end))
				joint = to;
			*to++ = *from;
		}
		/* Skip any comment, and then the line's ending. */
		from += end - from;
		if (text_starts(from, "\r\n"))
			from += 2;
		else if (*from)
			from++;
		if (joint)
			to = joint;
		++*lines;
	} while (joint && *from);
	*cursor = *from ? from : NULL;
	*to = '\0';
	return line;
}

const char *conf_next_pair(const char *line, struct conf_pair *pair)
{
	const char *at = line + strspn(line, CONF_BLANKS);
	const char *quote;

	pair->key = at;
	pair->key_length = strcspn(at, CONF_BLANKS "=-+*/");
	if (!pair->key_length)
		return NULL;
	at += pair->key_length;
	at += strspn(at, CONF_BLANKS);
	/*
	 * Slurm accepts "+=" and the like after any key. Most keys treat it as
	 * "=".
	 */
	if (*at && strchr("-+*/", *at))
		at++;
	if (*at != '=')
		return NULL;
	at += 1 + strspn(at + 1, CONF_BLANKS);
	quote = *at == '"' ? strchr(at + 1, '"') : NULL;
	/* A blank must follow the quote, or the NUL, which strchr() finds. */
	if (quote && strchr(CONF_BLANKS, quote[1])) {
		pair->value = at + 1;
		pair->length = (size_t)(quote - pair->value);
		return quote + 1;
	}
	pair->value = at;
	pair->length = strcspn(at, CONF_BLANKS);
	return pair->length ? at + pair->length : NULL;
}

/* What follows "Include" and its blanks, or NULL for any other line. */
static const char *after_include(const char *line)
{
	const size_t length = strlen("include");
	size_t blanks;

	if (strncasecmp(line, "include", length) != 0)
		return NULL;
	blanks = strspn(line + length, CONF_BLANKS);
	return blanks ? line + length + blanks : NULL;
}

static int read_file(const struct conf_reader *reader, const char *path,
		     unsigned int depth, struct text *problem);

/* NOLINTNEXTLINE(misc-no-recursion): INCLUDE_DEPTH_MAX bounds it */
static int read_include(const struct conf_reader *reader, const char *parent,
			const char *rest, unsigned int depth,
			struct text *problem)
{
	const char *slash = strrchr(parent, '/');
	struct text name = { 0 };
	struct text path = { 0 };

	if (depth == INCLUDE_DEPTH_MAX) {
		text_add(problem, "Include is nested too deeply");
		return -ELOOP;
	}
	text_add(&name, "%.*s", (int)strcspn(rest, CONF_BLANKS), rest);
	if (reader->resolve && !reader->resolve(&name, reader->data))
		return 0;
	if (*name.str != '/' && slash)
		text_add(&path, "%.*s/", (int)(slash - parent), parent);
	text_add(&path, "%s", name.str);
	return read_file(reader, path.str, depth + 1, problem);
}

/* NOLINTNEXTLINE(misc-no-recursion): INCLUDE_DEPTH_MAX bounds it */
static int read_file(const struct conf_reader *reader, const char *path,
		     unsigned int depth, struct text *problem)
{
	char *content = NULL;
	unsigned int lines = 0;
	int rc = read_text(reader, path, &content);

	if (rc == -ENOENT && !depth && reader->optional)
		rc = 0;
	if (rc < 0)
		text_add(problem, "%s: %s", path,
			 rc == -EILSEQ ? "not a text file; save it as UTF-8" :
					 error_word(rc).str);
	for (char *cursor = content; rc == 0 && cursor;) {
		unsigned int first = lines + 1;
		const char *line = next_line(&cursor, &lines);
		struct text cause = { 0 };
		const char *included;

		line += strspn(line, CONF_BLANKS);
		included = after_include(line);
		if (included)
			rc = read_include(reader, path, included, depth,
					  &cause);
		else if (*line)
			rc = reader->take_line(line, reader->data, &cause);
		if (rc < 0)
			text_add(problem, "%s, line %u: %s", path, first,
				 cause.str);
	}
	free(content);
	return rc;
}

int conf_file_read(const struct conf_reader *reader, const char *path,
		   struct text *problem)
{
	return read_file(reader, path, 0, problem);
}
