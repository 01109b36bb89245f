/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loading the site's settings. */
#include "common/settings/settings_file.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>

#include "common/settings/conf_file.h"

#define SETTINGS_BYTES_MAX 65536

/* Say why rest, the remainder of a line, is not a valid Key=Value. */
static void add_unparsed(struct text *problem, const char *rest)
{
	size_t length = strcspn(rest, CONF_BLANKS "=,");
	bool is_pair = rest[length + strspn(rest + length, CONF_BLANKS)] == '=';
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

/*
 * Store each pair of the line in pairs, under its setting. Returns the rest of
 * the line, from the first text that is not a pair with a known key.
 */
static const char *collect_pairs(const char *line, struct conf_pair *pairs)
{
	/*
	 * Refuse a line that starts with "Key+=". conf_next_pair() would accept
	 * it, but the value would replace the old one and not add to it. Later
	 * in a line, or after a blank, "+=" is still taken for "=".
	 */
	if (setting_find(line, strcspn(line, CONF_BLANKS "=")) == SETTING_COUNT)
		return line;
	for (;;) {
		struct conf_pair pair;
		const char *end = conf_next_pair(line, &pair);
		enum setting setting;

		if (!end)
			return line;
		setting = setting_find(pair.key, pair.key_length);
		if (setting == SETTING_COUNT)
			return line;
		pairs[setting] = pair;
		line = end;
	}
}

/*
 * Apply the pairs of one line. If the line repeats a key, only the last value
 * is checked and used.
 */
static int read_pairs(const char *line, void *settings, struct text *problem)
{
	struct conf_pair pairs[SETTING_COUNT] = { 0 };

	line = collect_pairs(line, pairs);
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		struct text value = { 0 };

		if (!pairs[setting].key)
			continue;
		text_add(&value, "%.*s", (int)pairs[setting].length,
			 pairs[setting].value);
		if (settings_set(settings, setting, value.str, problem) < 0)
			return -EINVAL;
	}
	line += strspn(line, CONF_BLANKS);
	if (!*line)
		return 0;
	add_unparsed(problem, line);
	return -EINVAL;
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

/* Apply the cgroup2x.Key=Value words of LaunchParameters, which may be NULL. */
static int read_parameters(struct settings *settings, const char *parameters,
			   struct text *problem)
{
	const size_t skip = strlen(SETTINGS_PARAMETER_PREFIX);

	for (const char *at = parameters; at && *at; at += strcspn(at, ",")) {
		struct text word = { 0 };
		struct text cause = { 0 };

		at += strspn(at, "," CONF_BLANKS);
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
		  const char *path, struct text *problem)
{
	const struct conf_reader reader = { .bytes_max = SETTINGS_BYTES_MAX,
					    .open_flags = O_NONBLOCK,
					    .optional = true,
					    .take_line = read_pairs,
					    .data = settings };
	int rc;

	settings_init(settings);
	rc = read_parameters(settings, parameters, problem);
	if (rc == 0)
		rc = conf_file_read(&reader, path, problem);
	if (rc < 0) {
		settings_init(settings);
		settings->value[SETTING_ENFORCE] = 0;
	}
	return rc;
}
