/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where settings come from. Slurm's own file reader can neither skip a
 * byte-order mark nor say which line has a bad value, so lines are cut here,
 * by its rules, and handed to its parser one at a time.
 */
#include "common/settings_file.h"

#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/util/file.h"

#define FILE_BYTES_MAX 65536
#define INCLUDE_DEPTH_MAX 8
#define BLANKS " \t\v\f"

struct source {
	struct settings *settings;
	settings_splitter_t *split;
	const char *path;
	unsigned int depth;
};

static int read_source(struct source *source, struct text *problem);

static int from_utf16(char **content, size_t *length)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t room = 2 * *length;
	char *from = *content;
	char *text;
	char *to;
	int rc = 0;

	if ((intptr_t)converter == -1)
		return -EILSEQ;
	text = to = calloc(room + 1, 1);
	if (!text)
		rc = -ENOMEM;
	else if (iconv(converter, &from, length, &to, &room) == (size_t)-1)
		rc = -EILSEQ;
	else
		*length = (size_t)(to - text);
	iconv_close(converter);
	free(*content);
	*content = text;
	return rc;
}

/* The caller frees content, also on failure. */
static int read_text(const char *path, char **content)
{
	scoped_close int fd = file_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK);
	size_t length = 0;
	ssize_t got = 1;
	int rc = 0;

	if (fd < 0)
		return fd;
	*content = calloc(FILE_BYTES_MAX + 1, 1);
	if (!*content)
		return -ENOMEM;
	while (got > 0 && length < FILE_BYTES_MAX) {
		got = read(fd, *content + length, FILE_BYTES_MAX - length);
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
 * Cut the next logical line out of the text, in place: without its comment,
 * and joined to the next one if it ends with a backslash.
 */
static char *next_line(char **cursor, unsigned int *lines)
{
	char *line = *cursor;
	char *from = line;
	char *to = line;
	char *joint;

	do {
		const char *end = from + strcspn(from, "\r\n");

		joint = NULL;
		if (text_starts(from, "\xef\xbb\xbf"))
			from += 3;
		for (; from < end && *from != '#'; from++) {
			if (*from == '\\' && from + 1 < end &&
			    strchr("#\\", from[1]))
				from++;
			else if (*from == '\\' &&
				 from[1 + strspn(from + 1, BLANKS)] != '#' &&
				 from + 1 + strspn(from + 1, BLANKS) == end)
				joint = to;
			*to++ = *from;
		}
		from += end - from;
		from += text_starts(from, "\r\n") ? 2 : *from != '\0';
		to = joint ? joint : to;
		++*lines;
	} while (joint && *from);
	*cursor = *from ? from : NULL;
	*to = '\0';
	return line;
}

static void add_unparsed(struct text *problem, const char *rest)
{
	size_t length = strcspn(rest, BLANKS "=,");
	bool is_pair = rest[length + strspn(rest + length, BLANKS)] == '=';
	enum setting setting = setting_find(rest, length);
	char shown[80];

	text_clean(shown, sizeof(shown), rest, is_pair ? length : strlen(rest));
	if (setting < SETTING_COUNT)
		text_add(problem, "%s has no value; write %s=VALUE",
			 setting_name(setting), setting_name(setting));
	else if (is_pair)
		text_add(problem, "unknown key \"%s\"", shown);
	else
		text_add(problem, "expected Key=Value, not \"%s\"", shown);
}

static int read_pairs(const struct source *source, const char *line,
		      struct text *problem)
{
	char *values[SETTING_COUNT] = { 0 };
	const char *rest = source->split(line, values);
	int rc = rest ? 0 : -ENOSYS;

	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		if (values[setting] && rc == 0)
			rc = settings_set(source->settings, setting,
					  values[setting], problem);
		free(values[setting]);
	}
	if (!rest)
		text_add(problem, "Slurm's parser is not available");
	if (rc < 0 || !rest || !*(rest += strspn(rest, BLANKS)))
		return rc;
	add_unparsed(problem, rest);
	return -EINVAL;
}

/* NOLINTNEXTLINE(misc-no-recursion): INCLUDE_DEPTH_MAX bounds it */
static int read_include(const struct source *source, const char *name,
			struct text *problem)
{
	const char *slash = strrchr(source->path, '/');
	struct source included = *source;
	struct text path = { 0 };

	if (source->depth == INCLUDE_DEPTH_MAX) {
		text_add(problem, "Include is nested too deeply");
		return -ELOOP;
	}
	if (*name != '/' && slash)
		text_add(&path, "%.*s/", (int)(slash - source->path),
			 source->path);
	text_add(&path, "%.*s", (int)strcspn(name, BLANKS), name);
	included.path = path.str;
	included.depth++;
	return read_source(&included, problem);
}

/* NOLINTNEXTLINE(misc-no-recursion): INCLUDE_DEPTH_MAX bounds it */
static int read_source(struct source *source, struct text *problem)
{
	scoped_free char *content = NULL;
	unsigned int lines = 0;
	int rc = read_text(source->path, &content);

	if (rc == -ENOENT && !source->depth)
		return 0;
	if (rc < 0)
		text_add(problem, "%s: %s", source->path,
			 rc == -EILSEQ ? "not a text file; save it as UTF-8" :
					 error_word(rc).str);
	for (char *cursor = content; rc == 0 && cursor;) {
		unsigned int first = lines + 1;
		const char *line = next_line(&cursor, &lines);
		struct text cause = { 0 };

		line += strspn(line, BLANKS);
		if (!strncasecmp(line, "include", 7) &&
		    strspn(line + 7, BLANKS))
			rc = read_include(source,
					  line + 7 + strspn(line + 7, BLANKS),
					  &cause);
		else if (*line)
			rc = read_pairs(source, line, &cause);
		if (rc < 0)
			text_add(problem, "%s, line %u: %s", source->path,
				 first, cause.str);
	}
	return rc;
}

int settings_read_file(struct settings *settings, const char *path,
		       settings_splitter_t *split, struct text *problem)
{
	struct source source = { .settings = settings,
				 .split = split,
				 .path = path };

	return read_source(&source, problem);
}

static int read_parameter(struct settings *settings, const char *word,
			  struct text *problem)
{
	size_t length = strcspn(word, "=");
	enum setting setting = setting_find(word, length);

	if (setting < SETTING_COUNT && word[length] && word[length + 1])
		return settings_set(settings, setting, word + length + 1,
				    problem);
	add_unparsed(problem, word);
	return -EINVAL;
}

int settings_read_parameters(struct settings *settings, const char *parameters,
			     struct text *problem)
{
	const size_t skip = strlen(SETTINGS_PARAMETER_PREFIX);

	for (const char *at = parameters; at && *at; at += strcspn(at, ",")) {
		struct text word = { 0 };
		struct text cause = { 0 };

		at += strspn(at, "," BLANKS);
		if (strncasecmp(at, SETTINGS_PARAMETER_PREFIX, skip) != 0)
			continue;
		text_add(&word, "%.*s", (int)strcspn(at + skip, ","),
			 at + skip);
		if (read_parameter(settings, word.str, &cause) < 0) {
			text_add(problem, "LaunchParameters in slurm.conf: %s",
				 cause.str);
			return -EINVAL;
		}
	}
	return 0;
}

int settings_load(struct settings *settings, const char *parameters,
		  const char *path, settings_splitter_t *split,
		  struct text *problem)
{
	int rc;

	settings_init(settings);
	rc = settings_read_parameters(settings, parameters, problem);
	if (rc == 0)
		rc = settings_read_file(settings, path, split, problem);
	if (rc < 0) {
		settings_init(settings);
		settings->value[SETTING_ENFORCE] = 0;
	}
	return rc;
}
