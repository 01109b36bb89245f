/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The few keys of slurm.conf and cgroup.conf that matter to us. */
#include "cli/node/conf.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>

#include "cli/lines.h"
#include "cli/output.h"
#include "common/settings.h"
#include "common/util/file.h"

#define BLANKS " \t\v\f\r"
#define INCLUDE_DEPTH_MAX 8

static const char *const names[CONF_COUNT] = {
	[CONF_CLUSTER_NAME] = "ClusterName",
	[CONF_LAUNCH_PARAMETERS] = "LaunchParameters",
	[CONF_MESSAGE_TIMEOUT] = "MessageTimeout",
	[CONF_PLUGIN_DIR] = "PluginDir",
	[CONF_PROCTRACK_TYPE] = "ProctrackType",
	[CONF_SELECT_TYPE] = "SelectType",
	[CONF_SELECT_PARAMETERS] = "SelectTypeParameters",
	[CONF_SLURMD_LOG] = "SlurmdLogFile",
	[CONF_SPOOL_DIR] = "SlurmdSpoolDir",
	[CONF_TASK_PLUGIN] = "TaskPlugin",
	[CONF_UNKILLABLE_TIMEOUT] = "UnkillableStepTimeout",
	[CONF_CGROUP_MOUNT] = "CgroupMountpoint",
	[CONF_CGROUP_PLUGIN] = "CgroupPlugin",
	[CONF_CONSTRAIN_RAM] = "ConstrainRAMSpace",
	[CONF_CONSTRAIN_SWAP] = "ConstrainSwapSpace",
};

struct pair {
	const char *key;
	size_t key_length;
	const char *value;
	size_t length;
};

const char *conf_name(enum conf_key key)
{
	return names[key];
}

const char *conf_get(const struct conf *conf, enum conf_key key,
		     const char *otherwise)
{
	return *conf->value[key] ? conf->value[key] : otherwise;
}

bool conf_is_yes(const struct conf *conf, enum conf_key key)
{
	const char *value = conf->value[key];

	return !strcasecmp(value, "yes") || !strcasecmp(value, "true") ||
	       !strcasecmp(value, "up") || !strcmp(value, "1");
}

void conf_expand(struct text *to, const char *text, const char *letters,
		 const char *const *values)
{
	for (; *text; text++) {
		const char *letter = *text == '%' && text[1] ?
					     strchr(letters, text[1]) :
					     NULL;

		if (letter) {
			text_add(to, "%s", values[letter - letters]);
			text++;
		} else {
			text_add(to, "%c", *text);
		}
	}
}

/* Key=Value or Key="Value". Returns where it ends, or NULL if there is none. */
static const char *next_pair(const char *at, struct pair *pair)
{
	const char *quote;

	pair->key = at + strspn(at, BLANKS);
	pair->key_length = strcspn(pair->key, BLANKS "=");
	at = pair->key + pair->key_length;
	at += strspn(at, BLANKS);
	if (!pair->key_length || *at++ != '=')
		return NULL;
	at += strspn(at, BLANKS);
	quote = *at == '"' ? strchr(at + 1, '"') : NULL;
	pair->value = quote ? at + 1 : at;
	pair->length =
		quote ? (size_t)(quote - pair->value) : strcspn(at, BLANKS);
	if (quote)
		return quote + 1;
	return pair->length ? at + pair->length : NULL;
}

static bool has_key(const struct pair *pair, const char *name)
{
	return strlen(name) == pair->key_length &&
	       !strncasecmp(name, pair->key, pair->key_length);
}

const char *conf_split_settings(const char *line, char **values)
{
	struct pair pair;

	for (const char *end; (end = next_pair(line, &pair)); line = end) {
		enum setting setting = setting_find(pair.key, pair.key_length);

		if (setting == SETTING_COUNT)
			break;
		free(values[setting]);
		values[setting] = must(strndup(pair.value, pair.length));
	}
	return line;
}

const char *conf_take_line(struct conf *conf, const char *line)
{
	struct pair pair;

	line += strspn(line, BLANKS);
	if (!strncasecmp(line, "include", 7) && strspn(line + 7, BLANKS))
		return line + 7 + strspn(line + 7, BLANKS);
	/* The rest of a partition's line is about that partition alone. */
	while ((line = next_pair(line, &pair)) &&
	       !has_key(&pair, "PartitionName"))
		for (enum conf_key key = 0; key < CONF_COUNT; key++)
			if (has_key(&pair, names[key]))
				text_copy(conf->value[key],
					  MIN(pair.length + 1,
					      sizeof(conf->value[key])),
					  pair.value);
	return NULL;
}

bool conf_strip_line(char *line)
{
	const char *from = line;
	bool goes_on = false;

	for (; *from && *from != '#'; from++) {
		if (*from == '\\') {
			char next = from[1 + strspn(from + 1, BLANKS)];

			goes_on = from[1] != '#' && (!next || next == '#');
			if (goes_on)
				break;
			from++;
		}
		*line++ = *from;
	}
	*line = '\0';
	return goes_on;
}

static int read_file(struct conf *conf, const char *path, unsigned int depth,
		     struct text *problem);

/* NOLINTNEXTLINE(misc-no-recursion): INCLUDE_DEPTH_MAX bounds it */
static int include(struct conf *conf, const char *parent, const char *name,
		   unsigned int depth, struct text *problem)
{
	scoped_free char *cluster =
		must(strdup(conf->value[CONF_CLUSTER_NAME]));
	const char *slash = strrchr(parent, '/');
	scoped_free char *word = must(strndup(name, strcspn(name, BLANKS)));
	struct text path = { 0 };

	if (depth > INCLUDE_DEPTH_MAX) {
		text_add(problem, "%s: Include is nested too deeply", parent);
		return -ELOOP;
	}
	if (*word != '/' && slash)
		text_add(&path, "%.*s/", (int)(slash - parent), parent);
	for (char *at = cluster; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	conf_expand(&path, word, "c", (const char *const[]){ cluster });
	/* Slurm skips a pattern too. */
	return strchr(word, '*') ? 0 :
				   read_file(conf, path.str, depth, problem);
}

/* NOLINTNEXTLINE(misc-no-recursion): INCLUDE_DEPTH_MAX bounds it */
static int read_file(struct conf *conf, const char *path, unsigned int depth,
		     struct text *problem)
{
	scoped_close int fd = file_open(AT_FDCWD, path, O_RDONLY);
	scoped_free struct lines *lines = must(calloc(1, sizeof(*lines)));
	scoped_free char *whole = must(calloc(1, LINE_BYTES_MAX));
	int rc = fd < 0 ? fd : 1;

	lines->fd = fd;
	/* Only a list of nodes is long enough to be skipped or cut. */
	while (rc > 0 || rc == -E2BIG) {
		size_t used = strlen(whole);
		const char *included;
		size_t length = 0;
		char *line = NULL;

		rc = lines_next(lines, &line, &length);
		if (rc > 0) {
			bool goes_on = conf_strip_line(line);

			text_copy(whole + used, LINE_BYTES_MAX - used, line);
			if (goes_on)
				continue;
		}
		included = conf_take_line(conf, whole);
		if (included &&
		    include(conf, path, included, depth + 1, problem) < 0)
			return -EINVAL;
		*whole = '\0';
	}
	if (rc < 0)
		text_add(problem, "cannot read %s: %s", path,
			 error_word(rc).str);
	return rc;
}

int conf_read(struct conf *conf, const char *path, struct text *problem)
{
	return read_file(conf, path, 0, problem);
}
